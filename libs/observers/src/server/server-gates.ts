import { setTimeout as sleep } from 'node:timers/promises';
import { tableNamed } from '../bad-query.js';
import { noSuchTable, type Gate, type Gates, type HeldGates } from '../gates.js';
import { readCatalog } from './catalog.js';
import { Connection } from './connection.js';
import { serverFailure } from './failure.js';
import { STATEMENT_LIMIT_S, type Server } from './server.js';

const POLL_MS = 2;

/** Each gate is a session that holds table locks, so none outlives this process. */
export function serverGates(server: Server, held: HeldGates): Gates {
  const { dialect } = server;
  const fail = (error: unknown): never => {
    throw serverFailure(server, 'hold writes in', error);
  };

  const hold = async (names: string[], beforeUnlock?: (connection: Connection) => Promise<void>): Promise<Gate> => {
    const connection = new Connection(server);
    try {
      const catalog = await readCatalog(connection);
      const tables = names.map((name) => {
        const table = tableNamed(name, catalog);
        if (!table) throw noSuchTable(name);
        return table;
      });
      if (tables.length > 0)
        for (const statement of dialect.lock([...new Set(tables)])) await connection.run(statement);
    } catch (error) {
      await connection.close();
      fail(error);
    }
    return held.add({
      parked: async () => (await waiters(connection).catch(fail)).length,
      release: async () => {
        try {
          await beforeUnlock?.(connection);
          await connection.run(dialect.unlock);
        } catch (error) {
          fail(error);
        } finally {
          await connection.close();
        }
      },
    });
  };

  return { holdWrites: (tables) => hold(tables), holdAt: (table) => hold([table], abortWaiters) };
}

const waiters = async (connection: Connection): Promise<number[]> =>
  (await connection.run(connection.server.dialect.waiters)).map(({ id }) => Number(id));

/** A server does not notice that a waiting client has died, and would commit its statement once the lock is gone. */
async function abortWaiters(connection: Connection): Promise<void> {
  const deadline = performance.now() + STATEMENT_LIMIT_S * 1000;
  for (let ids = await waiters(connection); ids.length > 0; ids = await waiters(connection)) {
    await connection.terminate(ids);
    do {
      if (performance.now() > deadline) throw new Error('a parked session would not end');
      await sleep(POLL_MS);
    } while ((await connection.run(connection.server.dialect.alive(ids))).length > 0);
  }
}
