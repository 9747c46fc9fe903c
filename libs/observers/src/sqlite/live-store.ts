import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { codeOf } from '../error-code.js';
import { closing, openReadOnly } from './connection.js';
import { fileSignature, type FileSignature } from './file-signature.js';
import { withRecoveredCopy } from './hot-journal.js';
import { BUSY_LIMIT_MS, BUSY_RETRY_MS, isBusy, stayedLocked, unreadable } from './unreadable.js';

const MAX_BYTES = 2 ** 30;
const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;

/** The app's own file. This is the only code that opens it: through SQLite, and for one read at a time. */
export class LiveStore {
  readonly #path: string;
  readonly #scratch: string;
  /** What the last image was taken from, if a later write is sure to look different. */
  #seen: { signature: string; committedLogBytes: number } | undefined;

  constructor(path: string, scratch: string) {
    this.#path = path;
    this.#scratch = scratch;
  }

  /** Hands over the committed state as the bytes of a database file, unless it is the same as last time. */
  async read(accept: (image: Buffer) => void): Promise<void> {
    const deadline = performance.now() + BUSY_LIMIT_MS;
    for (;;) {
      try {
        if (await this.#tryRead(accept)) return;
      } catch (error) {
        const justDeleted = /^(ENOENT|SQLITE_CANTOPEN)/.test(codeOf(error)) && !fileSignature(this.#path);
        if (!isBusy(codeOf(error)) && !justDeleted) throw error;
      }
      if (performance.now() > deadline) throw stayedLocked(this.#path);
      await sleep(BUSY_RETRY_MS);
    }
  }

  async #tryRead(accept: (image: Buffer) => void): Promise<boolean> {
    const signature = fileSignature(this.#path);
    if (signature && this.#isUnchanged(signature)) return true;
    this.#seen = undefined;
    if (!signature) {
      accept(Buffer.alloc(0));
      return true;
    }
    const snapshot = await this.#snapshot(signature);
    if (!snapshot) return false;
    accept(snapshot.image);
    if (!signature.racy) this.#seen = { signature: signature.text, committedLogBytes: snapshot.committedLogBytes };
    return true;
  }

  #isUnchanged({ path, text, logBytes }: FileSignature): boolean {
    if (this.#seen?.signature !== text) return false;
    if (logBytes <= this.#seen.committedLogBytes) return true;
    // A commit is written to the log, synced, and only then published in shared memory, which `stat` cannot see.
    // So while the log is longer than its committed part, SQLite has to be asked.
    return closing(openReadOnly(path), committedLogBytes) === this.#seen.committedLogBytes;
  }

  /** Undefined when the read has to be tried again. */
  async #snapshot(signature: FileSignature): Promise<{ image: Buffer; committedLogBytes: number } | undefined> {
    const take = (database: Database) => ({
      committedLogBytes: signature.logBytes > 0 ? committedLogBytes(database) : 0,
      image: this.#imageOf(database),
    });
    try {
      return closing(openReadOnly(signature.path), take);
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_READONLY_ROLLBACK') throw error;
      return withRecoveredCopy(signature, this.#scratch, take);
    }
  }

  #imageOf(database: Database): Buffer {
    // Each page is read once, so a cache would only make the lock last longer.
    database.exec('PRAGMA cache_size = 8; BEGIN');
    const bytes = numberPragma(database, 'page_count') * numberPragma(database, 'page_size');
    if (bytes > MAX_BYTES) throw unreadable(this.#path, 'it is larger than 1 GiB', 'Test on a smaller set of data.');
    return bytes === 0 ? Buffer.alloc(0) : database.serialize();
  }
}

const numberPragma = (database: Database, name: string): number => database.pragma(name, { simple: true }) as number;

function committedLogBytes(database: Database): number {
  // NOOP checkpoints nothing: it only reports how many frames are committed.
  const [{ log: frames }] = database.pragma('wal_checkpoint(NOOP)') as [{ log: number }];
  return LOG_HEADER_BYTES + frames * (FRAME_HEADER_BYTES + numberPragma(database, 'page_size'));
}
