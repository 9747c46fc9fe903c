import { OnceoverError } from '@onceover/contract';

/** A question that the store cannot answer, with the tables that it does have. */
export const badQuery = (problem: string, tables: Iterable<string>): OnceoverError => {
  const names = [...tables].sort().join(', ');
  return new OnceoverError(
    'bad_query',
    `${problem} ${names ? `The tables are: ${names}.` : 'The store has no tables.'}`,
  );
};

export const unknownTable = (table: string, tables: Iterable<string>): OnceoverError =>
  badQuery(`There is no table named "${table}".`, tables);
