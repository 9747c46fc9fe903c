import { Kysely, PostgresDialect, sql } from 'kysely';
import { LOCK_TIMEOUT_MS, type Backend, type Moment, type Topic, type Work } from '../backend.js';
import { accept, Ttl } from '../inputs.js';
import type { Tables } from '../tables.js';
import { migrate } from './migrate.js';
import { Server } from './server.js';
import { CHANNEL, Session } from './session.js';

/** A restart of the server counts as a reboot, since it drops every holder's lock. */
const NOW = sql<Moment>`SELECT extract(epoch FROM pg_postmaster_start_time())::text AS boot,
  (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS ms`;

async function isPresent(db: Kysely<Tables>, presence: string): Promise<boolean> {
  const probe = sql<{ free: boolean }>`SELECT pg_try_advisory_xact_lock_shared(${presence}::bigint) AS free`;
  return !(await probe.execute(db)).rows[0]!.free;
}

export async function openPostgres(
  url: string,
  { frozenTimeoutMs = 2000 }: { frozenTimeoutMs?: number },
): Promise<Backend> {
  const limits = `SET LOCAL idle_in_transaction_session_timeout = ${accept('frozenTimeoutMs', Ttl, frozenTimeoutMs)};
    SET LOCAL lock_timeout = ${LOCK_TIMEOUT_MS};`;
  const beginRead = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${limits}`;
  const beginDurable = `BEGIN ISOLATION LEVEL READ COMMITTED; ${limits}
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';`;
  // One writer at a time, as in SQLite, so that numbers rise in the order of the commits. Readers pass this lock.
  const beginWrite = `${beginDurable} LOCK TABLE lease_meta IN EXCLUSIVE MODE`;

  const server = new Server(url);
  const session = new Session(server);
  const pool = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: server.pool() }) });

  let isClosed = false;

  async function transact<Result>(begin: string, work: Work<Result>): Promise<Result> {
    if (isClosed) throw server.unavailable(new Error('it has been closed'));
    return pool.connection().execute(async (db) => {
      const topics: Topic[] = [];
      try {
        await sql.raw(begin).execute(db);
        const result = await work({
          db,
          now: async () => (await NOW.execute(db)).rows[0]!,
          isPresent: (presence) => isPresent(db, presence),
          ring: (topic) => topics.push(topic),
        });
        // A COMMIT alone would roll back in silence after a failed query whose error was swallowed.
        const notices = topics.map((topic) => `NOTIFY ${CHANNEL}, '${topic}';`);
        await sql.raw(`SELECT; ${notices.join(' ')} COMMIT`).execute(db);
        return result;
      } catch (error) {
        await sql`ROLLBACK`.execute(db).catch(() => {});
        throw error;
      }
    });
  }

  try {
    await transact(beginDurable, ({ db }) => migrate(db));
  } catch (error) {
    await pool.destroy();
    throw error;
  }
  return {
    read: (work) => transact(beginRead, work),
    write: (work) => transact(beginWrite, work),
    presence: () => session.presence(),
    onRing: (topic, wake) => session.onRing(topic, wake),
    onDeparture: (presence, wake) => session.onDeparture(presence, wake),
    async close() {
      isClosed = true;
      await session.close();
      await pool.destroy();
    },
  };
}
