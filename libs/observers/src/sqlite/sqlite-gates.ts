import { randomBytes } from 'node:crypto';
import type { Database } from 'better-sqlite3';
import { noGate, noSuchTable, type Gates, type HeldGates } from '../gates.js';
import { closing } from './connection.js';
import { fileSignature } from './file-signature.js';
import { parkingTrigger } from './parking-trigger.js';
import { watchParking } from './parking-watch.js';
import { explainFailure } from './unreadable.js';
import { takeWriteLock } from './write-lock.js';

export function sqliteGates(path: string, held: HeldGates): Gates {
  const lock = (kind: 'IMMEDIATE' | 'EXCLUSIVE'): Promise<Database> =>
    takeWriteLock(path, kind).catch((error: unknown) => {
      throw explainFailure(path, error);
    });
  const realPath = (tables: string[]): string => {
    const signature = fileSignature(path);
    if (!signature) throw noGate(tables.join(', '), `the database ${path} does not exist yet`);
    return signature.path;
  };

  return {
    // SQLite has one write lock for all tables.
    async holdWrites(tables) {
      realPath(tables);
      const database = await lock('IMMEDIATE');
      const missing = tables.find((table) => !kindOf(database, table));
      if (missing !== undefined) {
        database.close();
        throw noSuchTable(missing);
      }
      return held.add({ parked: async () => undefined, release: async () => void database.close() });
    },

    async holdAt(table) {
      const file = realPath([table]);
      const token = randomBytes(16);
      const { sideFile, drop } = closing(await lock('EXCLUSIVE'), (database) => {
        const kind = kindOf(database, table);
        if (!kind) throw noSuchTable(table);
        if (kind !== 'table' || /^sqlite_/i.test(table))
          throw noGate(table, 'only an ordinary table can take a trigger');
        const sideFile = database.pragma('journal_mode', { simple: true }) === 'wal' ? 'wal' : 'journal';
        const { create, drop } = parkingTrigger(table, randomBytes(4).toString('hex'), token, sideFile);
        database.exec(`${create}; COMMIT`);
        return { sideFile, drop } as const;
      });
      const isReached = watchParking(file, token, sideFile);
      return held.add({
        parked: async () => Number(isReached()),
        // The lock comes free only when the parked process is dead, and taking it rolls back what that left.
        release: async () => {
          if (fileSignature(path)) closing(await lock('EXCLUSIVE'), (database) => database.exec(`${drop}; COMMIT`));
        },
      });
    },
  };
}

const kindOf = (database: Database, table: string): unknown =>
  database.prepare(`SELECT type FROM pragma_table_list(?) WHERE schema = 'main'`).pluck().get(table);
