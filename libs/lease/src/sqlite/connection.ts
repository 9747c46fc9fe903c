import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '@onceover/sqlite';
import type { Statement } from 'better-sqlite3';
import { LOCK_TIMEOUT_MS } from '../backend.js';
import { LeaseError } from '../lease-error.js';

const OUTAGE = /^SQLITE_(BUSY|CANTOPEN|CORRUPT|FULL|IOERR|NOTADB|PERM|PROTOCOL|READONLY)/;
const LOCKED = 'Resume or end the process that is stuck inside a write.';
const LONGEST_RETRY_MS = 16;
const MOST_STATEMENTS = 200;

const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code);

/** One connection, on which transactions take turns, and wait for other processes without blocking this one. */
export class Connection {
  readonly #statements = new Map<string, Statement>();
  readonly #inode: number;
  #last: Promise<unknown> = Promise.resolve();
  #queued = 0;

  constructor(readonly database: Database) {
    database.pragma('busy_timeout = 0');
    this.#inode = statSync(database.name).ino;
  }

  prepare(sql: string): Statement {
    if (this.#statements.size > MOST_STATEMENTS) this.#statements.clear();
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.database.prepare(sql));
    return this.#statements.get(sql)!;
  }

  async transact<Result>(mode: 'read' | 'write', work: () => Promise<Result>): Promise<Result> {
    const previous = this.#last;
    const turn = this.#queued++ === 0 ? previous : this.#waitFor(previous);
    const result = turn.then(() => this.#run(mode, work));
    this.#last = Promise.allSettled([previous, result]).then(() => {});
    try {
      return await result;
    } catch (cause) {
      if (!OUTAGE.test(codeOf(cause))) throw cause;
      const mend = codeOf(cause).startsWith('SQLITE_BUSY') ? LOCKED : 'Check the file and its disk.';
      throw this.#unavailable((cause as Error).message, mend);
    } finally {
      this.#queued--;
    }
  }

  async close(): Promise<void> {
    await this.#last;
    this.database.close();
  }

  #waitFor(previous: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const stuck = (): void => reject(this.#unavailable('database is locked', LOCKED));
      const timer = setTimeout(stuck, LOCK_TIMEOUT_MS);
      void previous.then(resolve).then(() => clearTimeout(timer));
    });
  }

  async #run<Result>(mode: 'read' | 'write', work: () => Promise<Result>): Promise<Result> {
    const deadline = performance.now() + LOCK_TIMEOUT_MS;
    for (let attempt = 0; ; attempt++) {
      let canRepeat = true;
      this.#requireFile();
      try {
        this.prepare(mode === 'write' ? 'BEGIN IMMEDIATE' : 'BEGIN').run();
        canRepeat = mode === 'read';
        const result = await work();
        this.prepare('COMMIT').run();
        return result;
      } catch (error) {
        if (this.database.inTransaction) this.database.exec('ROLLBACK');
        if (!canRepeat || !codeOf(error).startsWith('SQLITE_BUSY') || performance.now() > deadline) throw error;
      }
      await sleep(Math.min(1 + (attempt >> 3), LONGEST_RETRY_MS));
    }
  }

  /** SQLite would go on committing to a deleted file, where nobody else can see it. */
  #requireFile(): void {
    if (!this.database.open) throw this.#unavailable('it has been closed', 'Open it again.');
    if (statSync(this.database.name, { throwIfNoEntry: false })?.ino !== this.#inode)
      throw this.#unavailable('the file was removed or replaced', 'Put it back, or start this process again.');
  }

  #unavailable(cause: string, mend: string): LeaseError {
    return new LeaseError(
      'unavailable',
      `The lease database at ${this.database.name} is unavailable (${cause}). ${mend}`,
    );
  }
}
