import { OnceoverError } from '@onceover/contract';

/** The most rows that one delta or one answer may hold. They are kept in memory and stored as evidence. */
export const MAX_ROWS = 50_000;

const maxRowsText = (): string => MAX_ROWS.toLocaleString('en-US');

export const tooManyChanges = (table: string): OnceoverError =>
  new OnceoverError(
    'too_many_changes',
    `More than ${maxRowsText()} rows changed since the baseline (the limit was passed in ${table}). ` +
      'Load bulk data before the journey starts, or test a smaller action.',
  );

export function boundedRows<T>(rows: Iterable<T>): T[] {
  const kept: T[] = [];
  for (const row of rows) {
    if (kept.push(row) > MAX_ROWS) {
      throw new OnceoverError('bad_query', `More than ${maxRowsText()} rows match. Ask for fewer, or for a count.`);
    }
  }
  return kept;
}
