import { OnceoverError, type Row } from '@onceover/contract';
import type { Database } from 'better-sqlite3';
import { failedQuery, tableNamed, unknownTable } from '../bad-query.js';
import { boundedRows } from '../limits.js';
import { toRow } from '../to-row.js';
import { codeOf } from '../error-code.js';
import { inStorageOrder, shapeOf, userTables } from './catalog.js';
import { quote } from './connection.js';

export function selectRows(database: Database, name: string, where?: string): Row[] {
  const tables = userTables(database);
  const table = tableNamed(name, tables);
  if (!table) throw unknownTable(name, tables.keys());
  const shape = shapeOf(database, 'main', table);
  const select = `SELECT ${shape.columns.map(quote).join()} FROM ${inStorageOrder('main', table.name, shape)}`;
  // The line break ends a trailing comment.
  return where ? runQuery(database, `${select} WHERE (${where}\n)`, where) : runQuery(database, select);
}

/** `shown` is the part of the SQL that the user wrote. */
export function runQuery(database: Database, sql: string, shown = sql): Row[] {
  try {
    const statement = database.prepare<[], unknown[]>(sql);
    if (!statement.reader || !statement.readonly) throw new Error('only a statement that reads rows is allowed');
    const columns = statement.columns().map(({ name }) => name);
    return boundedRows(statement.raw().safeIntegers().iterate()).map((values) =>
      toRow(columns.map((column, index) => [column, values[index]])),
    );
  } catch (error) {
    if (error instanceof OnceoverError || codeOf(error).startsWith('SQLITE_CORRUPT')) throw error;
    throw failedQuery(shown, error, userTables(database).keys());
  }
}
