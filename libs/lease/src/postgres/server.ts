import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { LOCK_TIMEOUT_MS } from '../backend.js';
import { LeaseError } from '../lease-error.js';

/** SQLSTATEs that say the server cannot serve us now, rather than that a query is wrong. */
const OUTAGE = /^(08|25P03|25006|28|3D|3F|42501|53|55P03|57|58|XX)/;
const BIGINT = 20;

const parseBigint = (digits: string): number | string => (Number.isSafeInteger(+digits) ? +digits : digits);

/** Connections to one server, whose failures all come out as `unavailable`, without the password. */
export class Server {
  readonly #config: pg.ClientConfig;
  readonly #address: string;

  constructor(url: string) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(BIGINT, parseBigint);
    this.#config = {
      connectionString: url,
      types,
      application_name: 'onceover-lease',
      keepAlive: true,
      connectionTimeoutMillis: LOCK_TIMEOUT_MS,
      // Ends the wait for a server that has gone silent.
      query_timeout: LOCK_TIMEOUT_MS * 1.5,
    };
    try {
      const { host, port, database } = new pg.Client(this.#config);
      this.#address = `${host}:${port}/${database}`;
    } catch {
      throw new LeaseError('bad_input', 'The PostgreSQL URL cannot be read. Use postgres://user@host:port/database.');
    }
  }

  /** Not yet connected. Its failures show in its queries, and as its `end` event. */
  client(overrides: pg.ClientConfig = {}): pg.Client {
    return new pg.Client({ ...this.#config, ...overrides }).on('error', () => {});
  }

  pool(): PostgresPool {
    const pool = new pg.Pool({ ...this.#config, max: 3, idleTimeoutMillis: 60_000 });
    pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    return {
      end: () => pool.end(),
      connect: async () => {
        const client = await pool.connect().catch((cause: unknown) => Promise.reject(this.unavailable(cause)));
        let failure: LeaseError | undefined;
        const query = async (sql: string, parameters: unknown[]): Promise<pg.QueryResult> => {
          if (failure) throw failure;
          try {
            return await client.query(sql, parameters);
          } catch (cause) {
            if (cause instanceof pg.DatabaseError && !OUTAGE.test(cause.code ?? '')) throw cause;
            throw (failure = this.unavailable(cause));
          }
        };
        return { query, release: () => client.release(failure) } as unknown as PostgresPoolClient;
      },
    };
  }

  unavailable(cause: unknown): LeaseError {
    const { message, code } = cause as NodeJS.ErrnoException;
    const mend = 'Check that the server is up, and that this user may use the database.';
    const text = `The lease database at ${this.#address} is unavailable (${message || code}). ${mend}`;
    return new LeaseError('unavailable', text, { cause });
  }
}
