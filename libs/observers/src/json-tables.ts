import { isMapping, jsonLeaves, type Row } from '@onceover/contract';
import type { TableVersions } from './row-diff.js';
import { toRow } from './to-row.js';

/** A list in a JSON document, or the one row of scalars that lie outside every list. */
export type JsonTables = Map<string, { kind: 'list' | 'scalars'; rows: Row[]; key?: string[] }>;

const KEY_COLUMNS = ['id', '_id', 'uuid'];

const rowOf = (item: unknown): Row => toRow(jsonLeaves(item, { path: isMapping(item) ? '' : 'value' }));

/** Each list becomes a table named by its dotted path. `name` is for a top-level list, or for the scalars. */
export function jsonTables(document: unknown, name: string): JsonTables {
  const tables: JsonTables = new Map();
  const scalars: [string, unknown][] = [];
  const visit = (value: unknown, path: string): void => {
    if (Array.isArray(value)) {
      // "a.b" and "a": { "b" } share a path. Merging them hides no change.
      const rows = tables.get(path || name)?.rows ?? [];
      tables.set(path || name, { kind: 'list', rows: rows.concat(value.map(rowOf)) });
    } else if (isMapping(value)) {
      for (const [field, child] of Object.entries(value)) visit(child, path ? `${path}.${field}` : field);
    } else {
      scalars.push(...jsonLeaves(value, { path: path || 'value' }));
    }
  };
  visit(document, '');

  let scalarsName = name;
  while (tables.has(scalarsName)) scalarsName += '_fields';
  // A null says no more than a missing field, and is how some servers send an empty list.
  if (scalars.some(([, cell]) => cell !== null)) tables.set(scalarsName, { kind: 'scalars', rows: [toRow(scalars)] });
  return tables;
}

export function* jsonTableVersions(before: JsonTables, after: JsonTables): Generator<TableVersions> {
  for (const table of new Set([...before.keys(), ...after.keys()])) {
    const sides = [before.get(table), after.get(table)];
    if (sides[0] === sides[1]) continue;
    const isScalars = sides.every((side) => side?.kind !== 'list');
    // The row of scalars always exists, at one address, so it can only change.
    const [earlier = [], later = []] = sides.map((side) => side?.rows ?? (isScalars ? [{}] : []));
    const stored = (row: Row) => ({ row, address: isScalars ? table : undefined });
    const candidates = isScalars ? [] : (sides.find((side) => side?.key)?.key ?? KEY_COLUMNS);
    const key = candidates.find((id) => identifies(id, earlier) && identifies(id, later));
    yield { table, key: key ? [key] : [], before: earlier.map(stored), after: later.map(stored) };
  }
}

function identifies(column: string, rows: Row[]): boolean {
  const values = new Set(rows.map((row) => JSON.stringify(row[column] ?? null)));
  return values.size === rows.length && !values.has('null');
}
