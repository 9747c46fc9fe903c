import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase } from '../database.js';

export const database = openDatabase(`
  CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT, created_at TEXT DEFAULT CURRENT_TIMESTAMP);
  CREATE TABLE IF NOT EXISTS receipts (key TEXT PRIMARY KEY, fingerprint TEXT, status INTEGER, reply TEXT)`);

export const run = (sql: string, ...values: unknown[]): { changes: number; lastInsertRowid: number | bigint } =>
  database.prepare(sql).run(...values);

export const get = <Row>(sql: string, ...values: unknown[]): Row | undefined =>
  database.prepare<unknown[], Row>(sql).get(...values);

export const createTable = (definition: string): void => void database.exec(`CREATE TABLE IF NOT EXISTS ${definition}`);

export const transaction = <Result>(work: () => Result): Result => database.transaction(work).immediate();

/** Waits for the write lock as an asynchronous driver does: other requests are served meanwhile. */
export async function asyncTransaction<Result>(work: () => Result): Promise<Result> {
  const usualTimeout = database.pragma('busy_timeout', { simple: true });
  for (;;) {
    await sleep(2);
    database.pragma('busy_timeout = 0');
    try {
      return transaction(work);
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    } finally {
      database.pragma(`busy_timeout = ${usualTimeout}`);
    }
  }
}
