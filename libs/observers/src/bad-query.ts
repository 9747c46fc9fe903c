import { messageOf, OnceoverError } from '@onceover/contract';

/** A question that the store cannot answer, with the tables that it does have. */
export const badQuery = (problem: string, tables: Iterable<string>): OnceoverError => {
  const names = [...tables].sort().join(', ');
  return new OnceoverError(
    'bad_query',
    `${problem} ${names ? `The tables are: ${names}.` : 'The store has no tables.'}`,
  );
};

export const failedQuery = (shown: string, error: unknown, tables: Iterable<string>): OnceoverError =>
  badQuery(`Cannot run "${shown}": ${messageOf(error)}.`, tables);

/** SQL names ignore case. */
export function tableNamed<T>(name: string, tables: Map<string, T>): T | undefined {
  return tables.get(name) ?? [...tables].find(([known]) => known.toLowerCase() === name.toLowerCase())?.[1];
}

export const unknownTable = (table: string, tables: Iterable<string>): OnceoverError =>
  badQuery(`There is no table named "${table}".`, tables);
