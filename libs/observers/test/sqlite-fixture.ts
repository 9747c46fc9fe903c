import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { observeSqlite } from '../src/index.js';

/** An observer of a database that does not exist yet. */
export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'onceover-observers-'));
  const [path, scratch] = [join(folder, 'app.db'), join(folder, 'scratch')];
  mkdirSync(scratch);
  const observer = observeSqlite({ path, scratch, disposable: true });
  onTestFinished(async () => {
    await observer.close();
    rmSync(folder, { recursive: true });
  });
  return { folder, path, scratch, observer };
}

/** An app's open database after `setup`, with the baseline taken. */
export async function markedApp(setup: string) {
  const place = emptyFolder();
  const app = new Sqlite(place.path, { timeout: 0 });
  onTestFinished(() => void app.close());
  app.exec(`PRAGMA synchronous = OFF; ${setup}`);
  await place.observer.mark();
  return { ...place, app };
}

export const series = (count: number): string =>
  `(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count}) SELECT i FROM n)`;

/** Runs SQL in another process, which then stays alive. `outcome` is "done" or SQLite's error code. */
export async function runInProcess(path: string, sql: string) {
  const script = `
    const database = new (require('better-sqlite3'))(process.argv[1], { timeout: 0 });
    try { database.exec(process.argv[2]); process.send('done'); } catch (error) { process.send(error.code); }
    process.on('message', () => database.close());`;
  const child = spawn(process.execPath, ['-e', script, path, sql], {
    cwd: import.meta.dirname,
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  onTestFinished(() => kill(child));
  const [outcome] = (await once(child, 'message')) as [string];
  return { outcome, kill: () => kill(child) };
}

async function kill(child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
}

/** Runs `setup` in another process. `proceed` then runs `sql` there, which may never end. */
export function startInProcess(path: string, setup: string, sql: string, timeout = 0) {
  const script = `
    const [path, setup, sql, timeout] = process.argv.slice(1);
    const database = new (require('better-sqlite3'))(path, { timeout: Number(timeout) }).exec(setup);
    process.on('message', () => { database.exec(sql); process.send('done'); });
    process.send('started');`;
  const child = spawn(process.execPath, ['-e', script, path, setup, sql, String(timeout)], {
    cwd: import.meta.dirname,
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  onTestFinished(() => kill(child));
  return once(child, 'message').then(() => ({
    proceed: () => (child.send('go'), once(child, 'message')),
    kill: () => kill(child),
  }));
}
