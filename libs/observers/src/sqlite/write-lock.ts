import { existsSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite, { type Database } from 'better-sqlite3';
import { codeOf } from '../error-code.js';
import { BUSY_LIMIT_MS, BUSY_RETRY_MS, isBusy, stayedLocked } from './unreadable.js';

const begin = (path: string, kind: 'IMMEDIATE' | 'EXCLUSIVE'): Database | undefined => {
  const database = new Sqlite(path, { fileMustExist: true, timeout: 0 });
  try {
    return database.exec(`PRAGMA synchronous = OFF; BEGIN ${kind}`);
  } catch (error) {
    database.close();
    if (isBusy(codeOf(error))) return undefined;
    throw error;
  }
};

/** A connection inside a write transaction. Only an exclusive one is sure that no reader will refuse its commit. */
export async function takeWriteLock(path: string, kind: 'IMMEDIATE' | 'EXCLUSIVE'): Promise<Database> {
  const deadline = performance.now() + BUSY_LIMIT_MS;
  for (;;) {
    const database = begin(path, kind);
    if (database) return database;
    if (performance.now() > deadline) throw stayedLocked(path);
    await sleep(BUSY_RETRY_MS);
  }
}

const LOCK_LIST = '/proc/locks';
/** Where SQLite's file format puts a writer's lock. */
const WRITER_LOCKS = { wal: { suffix: '-shm', byte: 120 }, journal: { suffix: '', byte: 2 ** 30 + 1 } };

/** Linux lists all locks. Elsewhere, asking takes the lock for an instant if it is free. */
export function isWriteLocked(path: string, sideFile: 'wal' | 'journal'): boolean {
  if (!existsSync(LOCK_LIST)) return !begin(path, 'IMMEDIATE')?.close();
  const { suffix, byte } = WRITER_LOCKS[sideFile];
  const inode = String(statSync(path + suffix, { bigint: true, throwIfNoEntry: false })?.ino);
  return [...readFileSync(LOCK_LIST, 'utf8').matchAll(/WRITE +\S+ \w+:\w+:(\d+) (\d+) (\d+)/g)].some(
    ([, locked, first, last]) => locked === inode && Number(first) <= byte && byte <= Number(last),
  );
}
