import * as v from 'valibot';

/** One stored value. An integer beyond 2^53 keeps its digits, and a BLOB is kept as its SHA-256. */
export const CellSchema = v.union([
  v.string(),
  v.number(),
  v.boolean(),
  v.null(),
  v.object({ int: v.string() }),
  v.object({ blob: v.string(), bytes: v.number() }),
]);
export type Cell = v.InferOutput<typeof CellSchema>;

export const RowSchema = v.record(v.string(), CellSchema);
export type Row = v.InferOutput<typeof RowSchema>;

/** A column that the row lacks gives nothing, even if it is named `constructor`. */
export const cellOf = (row: Row | undefined, column: string): Cell | undefined =>
  row && Object.hasOwn(row, column) ? row[column] : undefined;

const TableDeltaSchema = v.object({
  table: v.string(),
  /** The columns that identify a row. Empty for a table with no key. */
  key: v.array(v.string()),
  added: v.array(RowSchema),
  removed: v.array(RowSchema),
  changed: v.array(v.object({ before: RowSchema, after: RowSchema })),
});
export type TableDelta = v.InferOutput<typeof TableDeltaSchema>;

/** How storage differs from a baseline. Tables that did not change are absent. */
export const DeltaSchema = v.array(TableDeltaSchema);
export type Delta = v.InferOutput<typeof DeltaSchema>;

/** A cell as a person would read it. */
export function cellText(cell: Cell): string {
  if (cell === null || typeof cell !== 'object') return String(cell);
  return 'int' in cell ? cell.int : `<${cell.bytes} bytes ${cell.blob.slice(0, 12)}>`;
}

/** The same with text in quotes, so that "5" and 5 differ. */
export const quotedCell = (cell: Cell): string => (typeof cell === 'string' ? JSON.stringify(cell) : cellText(cell));

/** What reaches the sinks is read as rows added to these tables. */
export const WEBHOOKS_TABLE = 'sink:webhooks';
export const MAIL_TABLE = 'sink:mail';
export const isSinkTable = (table: string): boolean => table === WEBHOOKS_TABLE || table === MAIL_TABLE;
