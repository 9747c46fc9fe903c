import { resolve } from 'node:path';
import type { Backend, Moment } from './backend.js';
import { accept, Name } from './inputs.js';
import { LeaseError } from './lease-error.js';
import { loadSecrets } from './record/secrets.js';
import { Role } from './role.js';
import { RoleStore } from './scope.js';

export interface CoordinatorOptions {
  /** Values to mask in the record, besides those that look like secrets. */
  secrets?: string[];
  /** Where a relative path starts. */
  cwd?: string;
  /** SQLite: replaces the machine's clock. */
  clock?(): Moment;
  /** PostgreSQL: how long a process may sit inside a transaction before the server ends it. Default 2000. */
  frozenTimeoutMs?: number;
}

export interface Coordinator {
  /** Roles are independent: each has its own lease, record and audit. */
  role(name?: string): Role;
  /** Ends every loop. Leases that are still held become free at once. */
  close(): Promise<void>;
}

const POSTGRES_URL = /^postgres(ql)?:\/\//i;
/** Taken for a file, a mistyped URL or a `host=…` string would give each machine a speaker of its own. */
const NOT_A_PATH = /^\s*([\w+]*[:=]|$)/;

async function openBackend(location: string, options: CoordinatorOptions): Promise<Backend> {
  if (POSTGRES_URL.test(location)) return (await import('./postgres/backend.js')).openPostgres(location, options);
  if (NOT_A_PATH.test(location))
    throw new LeaseError('bad_input', 'The lease database must be the path of a file, or a postgres:// URL.');
  return (await import('./sqlite/backend.js')).openSqlite(resolve(options.cwd ?? '.', location), options);
}

/** `location` is the path of a SQLite file or a `postgres://` URL. The tables are made on first use. */
export async function openCoordinator(location: string, options: CoordinatorOptions = {}): Promise<Coordinator> {
  const backend = await openBackend(location, options);
  const closing = new AbortController();
  const speakers = new Set<Promise<void>>();
  try {
    const secrets = await loadSecrets(backend, options.secrets ?? []);
    return {
      role: (name = 'speaker') =>
        new Role(new RoleStore(backend, accept('role', Name, name)), secrets, closing.signal, speakers),
      async close() {
        if (closing.signal.aborted) return;
        closing.abort();
        await Promise.allSettled(speakers);
        await backend.close();
      },
    };
  } catch (error) {
    await backend.close();
    throw error;
  }
}
