import { mkdirSync, realpathSync } from 'node:fs';
import { openStore, StoreError, type Database } from '@onceover/sqlite';
import { Kysely, SqliteDialect } from 'kysely';
import type { Backend, Moment, Topic, Transaction, Work } from '../backend.js';
import { LeaseError } from '../lease-error.js';
import { META_TABLE, migrations, type Tables } from '../tables.js';
import { Bells } from './bells.js';
import { machineClock } from './clock.js';
import { Connection } from './connection.js';
import { Peers } from './peers.js';

function openFile(path: string): Database {
  try {
    return openStore(path, {
      name: 'lease database',
      applicationId: 0x4f4c4541,
      migrations: migrations('WITHOUT ROWID').map((script) => META_TABLE + script),
      synchronous: 'FULL',
    });
  } catch (cause) {
    throw cause instanceof StoreError ? new LeaseError('unavailable', cause.message, { cause }) : cause;
  }
}

export function openSqlite(path: string, { clock = machineClock() }: { clock?(): Moment }): Backend {
  const database = openFile(path);
  // On macOS, only this makes a commit reach the disk.
  database.pragma('fullfsync = ON');
  const folder = `${realpathSync(database.name)}-peers`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const connection = new Connection(database);
  const peers = new Peers(folder);
  const bells = new Bells(folder);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: connection }) });
  let presence: string | undefined;

  async function transact<Result>(mode: 'read' | 'write', work: Work<Result>): Promise<Result> {
    const topics: Topic[] = [];
    const transaction: Transaction = {
      db,
      now: async () => clock(),
      isPresent: async (other) => other === presence || peers.isPresent(other),
      ring: (topic) => topics.push(topic),
    };
    const result = await connection.transact(mode, () => work(transaction));
    for (const topic of topics) bells.ring(topic);
    return result;
  }

  async function join(): Promise<string> {
    const named = await db
      .selectFrom('lease_roles')
      .select('presence')
      .union(db.selectFrom('lease_participants').select('presence'))
      .execute();
    return (presence ??= peers.join(named.map((row) => row.presence)));
  }

  return {
    read: (work) => transact('read', work),
    write: (work) => transact('write', work),
    presence: async () => presence ?? transact('write', join),
    onRing: (topic, wake) => bells.listen(topic, wake),
    onDeparture: (other, wake) => peers.onDeparture(other, wake),
    async close() {
      await connection.close();
      peers.leave();
      bells.close();
    },
  };
}
