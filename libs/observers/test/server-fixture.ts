import mysql from 'mysql2/promise';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';
import { createScratchDatabase } from '../src/index.js';

export const KINDS = ['postgres', 'mysql'] as const;

/** A session of its own, as an app would have. `cut` drops the socket, as the app's death would. */
export async function connect(kind, url = inject('servers')[kind]) {
  if (kind === 'mysql') {
    const session = await mysql.createConnection({ uri: url, multipleStatements: true, allowPublicKeyRetrieval: true });
    session.on('error', () => {});
    onTestFinished(() => session.destroy());
    return { run: async (sql) => (await session.query(sql))[0], cut: () => session.connection.stream.destroy() };
  }
  const session = new pg.Client(url).on('error', () => {});
  await session.connect();
  const cut = () => void session.connection.stream.destroy();
  onTestFinished(cut);
  return { run: async (sql) => (await session.query(sql)).rows, cut };
}

/** A scratch database after `setup`, with the baseline taken. */
export async function markedDatabase(kind, setup: string) {
  const scratch = await createScratchDatabase({ kind, url: inject('servers')[kind] });
  onTestFinished(() => scratch.drop());
  const app = await connect(kind, scratch.url);
  await app.run(setup);
  await scratch.observer.mark();
  return { ...scratch, app };
}

export async function databaseNames(kind): Promise<string[]> {
  const { run } = await connect(kind);
  const rows = await run(kind === 'mysql' ? 'SHOW DATABASES' : 'SELECT datname FROM pg_database');
  return rows.flatMap(Object.values).sort();
}

/** A table of the numbers from 1, in a column `seq`. */
export const numbers = (kind, count: number): string =>
  kind === 'mysql'
    ? `(WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 499)
        SELECT a.i * 500 + b.i + 1 AS seq FROM n a, n b WHERE a.i * 500 + b.i < ${count}) AS numbers`
    : `generate_series(1, ${count}) AS seq`;
