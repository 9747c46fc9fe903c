import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { StoreUnavailable, type UnavailableReason } from '../errors.js';
import { signatureOf } from './signature.js';
import { Snapshot } from './snapshot.js';

const RETRY_MS = 5;
const MAX_COPY_BYTES = 256 * 1024 * 1024;
/** The two header bytes that say WAL (2) or rollback journal (1). */
const JOURNAL_BYTES = [18, 20] as const;

const REASONS: [RegExp, UnavailableReason][] = [
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL|READONLY_RECOVERY)/, 'busy'],
  [/^SQLITE_NOTADB/, 'foreign'],
  [/^SQLITE_CORRUPT/, 'corrupt'],
  [/^(ENOENT|ENOTDIR)$/, 'missing'],
  [/^(SQLITE_(CANTOPEN|READONLY|PERM|IOERR|TOOBIG)|EACCES|EPERM|ELOOP|EIO)/, 'unreadable'],
];

const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code);

export type Reading<Result> = (snapshot: Snapshot) => Result;
export type Visit = <Result>(read: Reading<Result>) => Promise<Result>;

/**
 * Opens the store read-only, reads in one transaction, and closes. `read` is synchronous, so no lock is held while
 * anything else runs, and waiting for a busy store does not block the event loop.
 */
export async function visit<Result>(path: string, patienceMs: number, read: Reading<Result>): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return readOnce(path, read);
    } catch (error) {
      const reason = REASONS.find(([codes]) => codes.test(codeOf(error)))?.[1];
      if (!reason) throw error;
      // A checkpoint can cause a passing I/O error.
      const mayPass = reason === 'busy' || codeOf(error).startsWith('SQLITE_IOERR');
      if (!mayPass || Date.now() >= deadline) throw new StoreUnavailable(reason, path, error);
      await sleep(RETRY_MS);
    }
  }
}

function readOnce<Result>(path: string, read: Reading<Result>): Result {
  const { file, bytes, hasLog } = signatureOf(path);
  const readFrom = (source: string | Buffer): Result => {
    const database = new Sqlite(source, { readonly: true, timeout: 0 });
    try {
      database.exec('BEGIN');
      return read(new Snapshot(database, path, file));
    } finally {
      database.close();
    }
  };
  try {
    return readFrom(path);
  } catch (error) {
    // A WAL store cannot be opened in a read-only folder, such as a backup's. With no log, the file is all there is.
    const isSealed = /^SQLITE_(READONLY_DIRECTORY|CANTOPEN)/.test(codeOf(error));
    if (!isSealed || hasLog || bytes > MAX_COPY_BYTES) throw error;
    return readFrom(readFileSync(path).fill(1, ...JOURNAL_BYTES));
  }
}
