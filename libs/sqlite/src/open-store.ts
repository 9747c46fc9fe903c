import { accessSync, constants, existsSync } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import { createOwnerOnly, restrictToOwner } from './owner-only.js';
import { StoreError } from './store-error.js';

export interface StoreOptions {
  /** What messages call the store, such as "run history". */
  name: string;
  /** A non-zero 32-bit number that tells this kind of store from every other SQLite file. */
  applicationId: number;
  /** SQL scripts, oldest first. Only ever append: `user_version` counts how many have run. */
  migrations: readonly string[];
  /** NORMAL, the default, survives a killed process. FULL also keeps the last commits through a power cut. */
  synchronous?: 'NORMAL' | 'FULL';
  /** For a new file. Large pages suit rows of a kilobyte or more. */
  pageSize?: number;
}

const BUSY_TIMEOUT_MS = 10_000;
const RETRY_MS = 5;

/** Opens a store, creating and migrating it as needed. Any number of processes may do so at once. */
export function openStore(path: string, options: StoreOptions): Database {
  let database: Database | undefined;
  try {
    createOwnerOnly(path);
    // SQLite would quietly open such a file read-only, and fail at the first write.
    accessSync(path, constants.W_OK);
    const version = inspect(path, options);
    database = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS });
    if (options.pageSize) database.pragma(`page_size = ${options.pageSize}`);
    switchToWal(database);
    database.pragma(`synchronous = ${options.synchronous ?? 'NORMAL'}`);
    if (version < options.migrations.length) migrate(database, options);
    database.pragma('foreign_keys = ON');
    restrictToOwner(path);
    return database;
  } catch (error) {
    database?.close();
    throw explain(error, path, options.name);
  }
}

function inspect(path: string, options: StoreOptions): number {
  // A writable connection checkpoints a leftover log as it closes, which would alter a file that we refuse.
  const database = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS, readonly: existsSync(`${path}-wal`) });
  try {
    return acceptedVersion(database, options);
  } finally {
    database.close();
  }
}

/** How many migrations have run. Throws unless the file is blank or a store that this version understands. */
function acceptedVersion(database: Database, { name, applicationId, migrations }: StoreOptions): number {
  // One statement, so that all three answers come from the same side of another process's migration.
  const { id, version, objects } = database
    .prepare(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { id: number; version: number; objects: number };
  if (id === 0 && version === 0 && objects === 0) return 0;
  if (id !== (applicationId | 0)) throw foreignFile(database.name, name);
  if (version > migrations.length) {
    throw new StoreError(
      'newer_format',
      `The ${name} at ${database.name} has format ${version}, and this version reads up to format ${migrations.length}. ` +
        'Upgrade Onceover, or move the file away to start afresh.',
    );
  }
  return version;
}

/** SQLite skips its busy timeout when two connections switch at once, so this does its own waiting. */
function switchToWal(database: Database): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

function migrate(database: Database, options: StoreOptions): void {
  // With foreign keys on, a script that rebuilds a table would cascade deletes into its children.
  database.pragma('foreign_keys = OFF');
  const applyPending = database.transaction(() => {
    // Ask again under the write lock: another process may have got here first.
    for (const script of options.migrations.slice(acceptedVersion(database, options))) database.exec(script);
    const orphan = database.prepare('PRAGMA foreign_key_check').get() as { table: string } | undefined;
    if (orphan) throw new Error(`A migration of the ${options.name} broke a foreign key of ${orphan.table}.`);
    database.pragma(`application_id = ${options.applicationId | 0}`);
    database.pragma(`user_version = ${options.migrations.length}`);
  });
  applyPending.immediate();
}

const codeOf = (error: unknown): string => (error as { code?: string }).code ?? '';

const foreignFile = (path: string, name: string): StoreError =>
  new StoreError(
    'foreign',
    `${path} is not Onceover's ${name}, so it was left alone. Move it away, or use another path.`,
  );

function explain(cause: unknown, path: string, name: string): unknown {
  if (cause instanceof StoreError || !(cause instanceof Error)) return cause;
  const code = codeOf(cause);
  if (code === 'SQLITE_NOTADB') return foreignFile(path, name);
  if (code.startsWith('SQLITE_CORRUPT')) {
    const mend = 'Restore it from a copy, or move it away to start afresh.';
    return new StoreError('corrupt', `The ${name} at ${path} is damaged (${cause.message}). ${mend}`, { cause });
  }
  if ('syscall' in cause || /^SQLITE_(BUSY|CANTOPEN|FULL|IOERR|PERM|READONLY)/.test(code)) {
    const mend = code.startsWith('SQLITE_BUSY')
      ? 'Stop the process that holds it, and try again.'
      : 'Check that the path names a file, that you may write to it and its folder, and that the disk has room.';
    return new StoreError('unwritable', `Cannot write the ${name} at ${path} (${cause.message}). ${mend}`, { cause });
  }
  return cause;
}
