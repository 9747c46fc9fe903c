import type { Row } from '@onceover/contract';
import { sql } from 'kysely';
import { toRow } from '../to-row.js';
import type { Connection } from './connection.js';
import type { CatalogColumn, Dialect, Sql, Table } from './server.js';

export async function readCatalog(connection: Connection): Promise<Map<string, Table>> {
  const { dialect } = connection.server;
  const tables = new Map<string, Table>();
  for (const column of await connection.run<CatalogColumn>(dialect.catalog)) {
    const name = dialect.tableName(column);
    const table = tables.get(name) ?? { name, columns: [], key: [] };
    tables.set(name, table);
    table.columns.push(column);
    if (column.inKey) table.key.push(column.column);
  }
  return tables;
}

/** Values are selected by position, since a driver may refuse a name such as `__proto__`. */
export const selectList = (dialect: Dialect, { columns }: Table): Sql =>
  sql.join(columns.map((column, index) => sql`${dialect.value(column)} AS ${sql.id(`_${index}`)}`));

export const selectedRow = ({ columns }: Table, selected: Record<string, unknown>): Row =>
  toRow(columns.map(({ column }, index) => [column, selected[`_${index}`]]));
