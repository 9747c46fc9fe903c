import { createHash } from 'node:crypto';
import type { Cell, Row } from '@onceover/contract';

/** Names and a driver's values as a row that survives a trip through JSON. */
export const toRow = (entries: [string, unknown][]): Row =>
  Object.fromEntries(entries.map(([column, value]) => [column, toCell(value)]));

function toCell(value: unknown): Cell {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : { int: String(value) };
  // JSON would turn an infinity into null. Adding zero turns -0 into 0, as JSON does.
  if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : String(value);
  if (value instanceof Uint8Array)
    return { blob: createHash('sha256').update(value).digest('hex'), bytes: value.length };
  return value as Cell;
}
