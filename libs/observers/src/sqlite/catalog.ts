import type { Database } from 'better-sqlite3';
import { quote } from './connection.js';

/** Starts the name of everything that a gate adds to a database. */
export const GATE_PREFIX = '_onceover_gate_';

export interface Table {
  name: string;
  rootPage: number;
  sql: string;
  withoutRowid: 0 | 1;
}

export interface TableShape {
  columns: string[];
  key: string[];
  /** A name for the rowid that no column has taken. */
  rowid?: string;
  /** For a WITHOUT ROWID table, the index that stores its rows and the collation of each key column. */
  clustered?: { index: string; collations: string[] };
}

/** The tables that hold an app's data. A full-text table keeps its text in `_content`; its other shadows are index. */
export function userTables(database: Database, schema = 'main'): Map<string, Table> {
  const kinds = database.pragma(`${schema}.table_list`) as { name: string; type: string; wr: 0 | 1 }[];
  const kept = new Map(
    kinds
      .filter(({ name, type }) => type === 'table' || (type === 'shadow' && name.endsWith('_content')))
      .filter(({ name }) => !name.startsWith('sqlite_') && !name.startsWith(GATE_PREFIX))
      .map(({ name, wr }) => [name, wr]),
  );
  const stored = database
    .prepare(`SELECT name, rootpage AS rootPage, sql FROM ${schema}.sqlite_schema WHERE type = 'table'`)
    .all() as Omit<Table, 'withoutRowid'>[];
  return new Map(
    stored
      .filter(({ name }) => kept.has(name))
      .map((table) => [table.name, { ...table, withoutRowid: kept.get(table.name)! }]),
  );
}

const VIRTUAL_COLUMN = 2;

export function shapeOf(database: Database, schema: string, table: Table): TableShape {
  const pragma = <T>(name: string, of: string) => database.pragma(`${schema}.${name}(${quote(of)})`) as T[];
  // A virtual column may call a function that only the app defines.
  const canCompute = (column: string): boolean => {
    try {
      return database.prepare(`SELECT ${quote(column)} FROM ${schema}.${quote(table.name)}`).reader;
    } catch {
      return false;
    }
  };

  const declared = pragma<{ name: string; pk: number; hidden: number }>('table_xinfo', table.name);
  const columns = declared
    .filter(({ name, hidden }) => hidden !== VIRTUAL_COLUMN || canCompute(name))
    .map(({ name }) => name);
  const key = declared
    .filter(({ pk }) => pk > 0)
    .sort((one, other) => one.pk - other.pk)
    .map(({ name }) => name);
  if (!table.withoutRowid) {
    const taken = declared.map(({ name }) => name.toLowerCase());
    return { columns, key, rowid: ['rowid', '_rowid_', 'oid'].find((alias) => !taken.includes(alias)) };
  }
  const index = pragma<{ name: string; origin: string }>('index_list', table.name).find(
    ({ origin }) => origin === 'pk',
  )!.name;
  const parts = pragma<{ name: string; coll: string }>('index_xinfo', index);
  const collations = key.map((column) => parts.find(({ name }) => name === column)!.coll);
  return { columns, key, clustered: { index, collations } };
}

/** A FROM clause that yields rows in storage order, which a covering index would not. */
export const inStorageOrder = (schema: string, name: string, { clustered }: TableShape): string =>
  `${schema}.${quote(name)} ${clustered ? `INDEXED BY ${quote(clustered.index)}` : 'NOT INDEXED'}`;
