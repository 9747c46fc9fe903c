import { isDeepStrictEqual } from 'node:util';
import type { Database } from 'better-sqlite3';
import type { StoredRow } from '../row-diff.js';
import { toRow } from '../to-row.js';
import { inStorageOrder, type TableShape } from './catalog.js';
import { quote } from './connection.js';
import type { Range } from './suspect-ranges.js';

/** A table in the baseline or in the present. */
export interface TableVersion {
  database: Database;
  schema: string;
  name: string;
  shape: TableShape;
}

/** Reaching a position means stepping over every row before it, so past this many ranges one long scan is quicker. */
const MAX_POSITION_RANGES = 16;

/** The rows in some ranges of a table, or in all of it, less those that sit unchanged in its other version. */
export function* differingRows(own: TableVersion, other?: TableVersion, ranges?: Range[]): Generator<StoredRow> {
  const { columns, rowid } = own.shape;
  // Numbered aliases cannot clash with the rowid, and BINARY overrides collations such as NOCASE.
  const selected = columns.map((column, index) => `${quote(column)} COLLATE BINARY AS c${index}`);
  const { clause, bindings } = narrowing(own.shape, ranges);
  const twin = other && twinQuery(own, other);
  const statement = own.database
    .prepare<bigint[], unknown[]>(
      `SELECT * FROM (
         SELECT ${rowid ?? 'NULL'} AS address, ${selected.join()} FROM ${inStorageOrder(own.schema, own.name, own.shape)} ${clause}
       ) AS own ${twin ? `WHERE NOT EXISTS (${twin})` : ''}`,
    )
    .raw()
    .safeIntegers();
  for (const binding of bindings) {
    for (const [address, ...values] of statement.iterate(...binding)) {
      yield { row: toRow(columns.map((column, index) => [column, values[index]])), address: address?.toString() };
    }
  }
}

function narrowing({ rowid, clustered }: TableShape, ranges?: Range[]): { clause: string; bindings: bigint[][] } {
  if (ranges && rowid) {
    return { clause: `WHERE ${rowid} BETWEEN ? AND ?`, bindings: ranges.map(({ first, last }) => [first, last]) };
  }
  if (ranges && clustered) {
    const scans =
      ranges.length > MAX_POSITION_RANGES ? [{ first: ranges[0]!.first, last: ranges.at(-1)!.last }] : ranges;
    return { clause: 'LIMIT ? OFFSET ?', bindings: scans.map(({ first, last }) => [last - first + 1n, first]) };
  }
  return { clause: '', bindings: [[]] };
}

/** Finds the row with the same place and values in the other version, so that equal rows never leave SQLite. */
function twinQuery(own: TableVersion, other: TableVersion): string | undefined {
  if (own.database !== other.database) return undefined;
  const ownCell = (column: string): string =>
    own.shape.columns.includes(column) ? `own.c${own.shape.columns.indexOf(column)}` : 'NULL';
  const twinCell = (column: string): string =>
    other.shape.columns.includes(column) ? `twin.${quote(column)}` : 'NULL';

  const { rowid, clustered, key } = other.shape;
  let samePlace: string[];
  if (rowid && own.shape.rowid) {
    samePlace = [`twin.${rowid} = own.address`];
  } else if (clustered && own.shape.clustered && isDeepStrictEqual(key, own.shape.key)) {
    samePlace = key.map(
      (column, index) => `${twinCell(column)} COLLATE ${quote(clustered.collations[index]!)} = +${ownCell(column)}`,
    );
  } else {
    return undefined;
  }
  // The plus drops affinity, under which 1 would equal '1'.
  const columns = [...new Set([...own.shape.columns, ...other.shape.columns])];
  const values = (cell: typeof ownCell): string => columns.map((column) => `+${cell(column)} COLLATE BINARY`).join();
  return `SELECT 1 FROM ${other.schema}.${quote(other.name)} AS twin
          WHERE ${samePlace.join(' AND ')} AND CASE WHEN (${values(twinCell)}) IS (${values(ownCell)}) THEN 1 END`;
}
