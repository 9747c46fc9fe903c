import { OnceoverError, type Delta, type Row } from '@onceover/contract';
import { sql } from 'kysely';
import pLimit from 'p-limit';
import { failedQuery, tableNamed, unknownTable } from '../bad-query.js';
import { codeOf } from '../error-code.js';
import { boundedRows, MAX_ROWS } from '../limits.js';
import type { SqlObserver } from '../observer.js';
import { diffTables } from '../row-diff.js';
import { toRow } from '../to-row.js';
import { readCatalog, selectedRow, selectList } from './catalog.js';
import { Connection } from './connection.js';
import { serverFailure } from './failure.js';
import { databaseOf } from './server-url.js';
import type { Server, Sql, Table } from './server.js';
import { snapshotVersions, takeSnapshot, type Snapshot } from './snapshot.js';

const ATTEMPTS = 5;

/** Watches a database on a server. Everything that it sends runs in a read-only transaction, or only asks for status. */
export function serverObserver(server: Server): SqlObserver {
  const { dialect } = server;
  const connection = new Connection(server);
  // An older read must never replace a newer one.
  const inTurn = pLimit(1);
  let baseline: Snapshot = new Map();
  let present: Snapshot | undefined;
  let compared: Snapshot | undefined;
  let delta: Delta = [];
  let activity: { text: string; since: number; isCovered: boolean } | undefined;

  const turn = <T>(job: () => Promise<T>): Promise<T> =>
    inTurn(job).catch((error: unknown) => {
      throw serverFailure(server, 'read', error);
    });

  const reading = async <T>(read: () => Promise<T>): Promise<T> => {
    for (let attempt = 1; ; attempt++) {
      for (const statement of dialect.beginRead) await connection.run(statement);
      try {
        return await read();
      } catch (error) {
        if (dialect.problemOf(codeOf(error)) !== 'schema_moved' || attempt === ATTEMPTS) throw error;
      } finally {
        await connection.run('ROLLBACK').catch(() => {});
      }
    }
  };

  const refresh = async (): Promise<Snapshot> => {
    const signs = await connection.run(dialect.activity);
    const text = JSON.stringify(signs);
    const now = performance.now();
    if (text !== activity?.text) activity = { text, since: now, isCovered: false };
    if (present && activity.isCovered) return present;
    present = await reading(() => takeSnapshot(connection, present ?? new Map()));
    activity.isCovered = signs.length > 0 && now - activity.since >= dialect.activityLagMs;
    return present;
  };

  /** `shown` is the part of the SQL that the user wrote. */
  const ask = async (query: () => Sql, shown: string, tables: Map<string, Table>) => {
    try {
      return boundedRows((await connection.run(query())) as Record<string, unknown>[]);
    } catch (error) {
      throw error instanceof OnceoverError ? error : failedQuery(shown, error, tables.keys());
    }
  };

  const selectRows = async (name: string, where?: string): Promise<Row[]> => {
    const tables = await readCatalog(connection);
    const table = tableNamed(name, tables);
    if (!table) throw unknownTable(name, tables.keys());
    // The line break ends a trailing comment.
    const filter = sql.raw(where ? `WHERE (${where}\n)` : '');
    const order = table.key.length > 0 ? sql`ORDER BY ${sql.join(table.key.map((column) => sql.id(column)))}` : sql``;
    const select = sql`SELECT ${selectList(dialect, table)} FROM ${dialect.source(table)} ${filter} ${order}`;
    const found = await ask(() => dialect.userQuery(connection.textOf(select), MAX_ROWS + 1), where ?? name, tables);
    return found.map((selected) => selectedRow(table, selected));
  };

  const runQuery = async (text: string): Promise<Row[]> => {
    const statement = () => dialect.userQuery(text.replace(/[;\s]+$/, ''), MAX_ROWS + 1);
    return (await ask(statement, text, await readCatalog(connection))).map((found) => toRow(Object.entries(found)));
  };

  return {
    mark: () =>
      turn(async () => {
        baseline = await refresh();
        compared = undefined;
      }),
    changes: () =>
      turn(async () => {
        const snapshot = await refresh();
        if (snapshot !== compared) delta = diffTables(snapshotVersions(baseline, snapshot), delta);
        compared = snapshot;
        return delta;
      }),
    rows: (table, where) => turn(() => reading(() => selectRows(table, where))),
    query: (text) => turn(() => reading(() => runQuery(text))),
    absence: () =>
      present?.size === 0 ? `The ${dialect.product} database ${databaseOf(server.url)} has no tables.` : undefined,
    close: () => inTurn(() => connection.close()),
  };
}
