import { cellText, jsonLeaves, parseJson, type Cell, type Delta, type Row } from '@onceover/contract';
import type { Clock } from '../learn/clock.js';

/** A cell in a form that compares with `===`. */
export type Value = string | number | bigint | boolean | null;

/** A row with its times evened out and its JSON cells spread into `column.path` fields. */
export interface Entry {
  row: Row;
  fields: Map<string, Value>;
  /** The values of the table's key, or an empty string when it has none. */
  key: string;
}

export interface Edit {
  before: Entry;
  after: Entry;
  column: string;
  from: Value;
  to: Value;
}

export interface TableChanges {
  keyColumns: string[];
  added: Entry[];
  removed: Entry[];
  edits: Edit[];
}

export type Changes = Map<string, TableChanges>;

export const NO_CHANGES: TableChanges = { keyColumns: [], added: [], removed: [], edits: [] };

export const tableOf = (changes: Changes, table: string): TableChanges => changes.get(table) ?? NO_CHANGES;

export const valueOf = (entry: Entry, column: string): Value => entry.fields.get(column) ?? null;

/** A field as it was stored, before its times were evened out. */
export function storedValue(entry: Entry, column: string): Value {
  const value = valueOf(entry, column);
  const cell = entry.row[column];
  return typeof value === 'string' && value.includes('<time') && cell !== undefined ? cellText(cell) : value;
}

export const tagged = (value: Value): string => `${typeof value}:${String(value)}`;

function toValue(cell: Cell, column: string, clock: Clock): Value {
  if (cell === null || typeof cell === 'boolean') return cell;
  if (typeof cell !== 'object') return clock(cell, column);
  return 'int' in cell ? clock(BigInt(cell.int), column) : cellText(cell);
}

function toEntry(row: Row, keyColumns: string[], clock: Clock): Entry {
  const fields = new Map<string, Value>();
  for (const [column, cell] of Object.entries(row)) {
    const json = typeof cell === 'string' && /^\s*[[{]/.test(cell) ? parseJson(cell) : undefined;
    const leaves = json === undefined ? [[column, cell] as const] : jsonLeaves(json, { path: column, lengths: true });
    for (const [name, leaf] of leaves) fields.set(name, toValue(leaf, name, clock));
  }
  return { row, fields, key: keyColumns.map((column) => cellText(row[column] ?? null)).join(', ') };
}

export function editsBetween(before: Entry, after: Entry): Edit[] {
  const edits = [...new Set([...before.fields.keys(), ...after.fields.keys()])]
    .map((column) => ({ before, after, column, from: valueOf(before, column), to: valueOf(after, column) }))
    .filter(({ from, to }) => from !== to);
  // A list that grew or shrank is one change, not one for each item that moved.
  const resized = new Set(edits.map(({ column }) => column));
  const inResizedList = (column: string): boolean =>
    [...column.matchAll(/\.\d+(?=\.|$)/g)].some(({ index }) => resized.has(`${column.slice(0, index)}.length`));
  return edits.filter(({ column }) => !inResizedList(column));
}

export function toChanges(delta: Delta, clock: Clock): Changes {
  return new Map(
    delta.map(({ table, key, added, removed, changed }) => {
      const entry = (row: Row): Entry => toEntry(row, key, clock);
      const edits = changed.flatMap(({ before, after }) => editsBetween(entry(before), entry(after)));
      return [table, { keyColumns: key, added: added.map(entry), removed: removed.map(entry), edits }];
    }),
  );
}

function toNumber(value: Value): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  return typeof value === 'string' && /^-?\d{1,12}(\.\d+)?$/.test(value) ? Number(value) : undefined;
}

/** How far a number moved. Undefined unless both ends are numbers. */
export function stepOf({ from, to }: Pick<Edit, 'from' | 'to'>): number | undefined {
  const [start, end] = [toNumber(from), toNumber(to)];
  if (start === undefined || end === undefined) return undefined;
  const whole = [start, end].every((number) => typeof number === 'bigint' || Number.isInteger(number));
  return whole ? Number(BigInt(end) - BigInt(start)) : Number((Number(end) - Number(start)).toFixed(6));
}
