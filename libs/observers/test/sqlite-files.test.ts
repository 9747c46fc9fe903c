import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { observeSqlite } from '../src/index.js';
import { emptyFolder, markedApp, runInProcess, series } from './sqlite-fixture.js';

const create = (path: string, sql: string) => new Sqlite(path).exec(sql).close();
const unreadable = (cause: string) => ({ code: 'store_unreadable', message: expect.stringContaining(cause) });

test('a missing file is empty, is not created, and is described', async () => {
  const { folder, path, observer } = emptyFolder();
  writeFileSync(join(folder, 'data.sqlite3'), '');
  await observer.mark();
  expect(await observer.changes()).toEqual([]);
  expect(observer.absence()).toBe(`There is no SQLite database at ${path}, but its folder has data.sqlite3.`);
  expect(existsSync(path)).toBe(false);

  writeFileSync(path, '');
  expect(await observer.changes()).toEqual([]);
  create(path, 'CREATE TABLE t (v); INSERT INTO t VALUES (1)');
  expect(await observer.changes()).toMatchObject([{ added: [{ v: 1 }] }]);
  expect(observer.absence()).toBeUndefined();
});

test('a file may be replaced, even in another encoding, or deleted', async () => {
  const { folder, path, observer } = await markedApp(`CREATE TABLE t (id PRIMARY KEY); INSERT INTO t VALUES ('é')`);
  const other = join(folder, 'other');
  create(other, `PRAGMA encoding = 'UTF-16'; CREATE TABLE t (id PRIMARY KEY); INSERT INTO t VALUES ('é'), ('ü')`);
  renameSync(other, path);
  expect(await observer.changes()).toMatchObject([{ added: [{ id: 'ü' }], removed: [] }]);
  rmSync(path);
  expect(await observer.changes()).toMatchObject([{ added: [], removed: [{ id: 'é' }] }]);
});

test.each([
  ['not a database', (path: string) => writeFileSync(path, 'plain text '.repeat(100))],
  ['it is a folder', (path: string) => mkdirSync(path)],
])('refuses a path with "%s"', async (cause, make) => {
  const { path, observer } = emptyFolder();
  make(path);
  await expect(observer.mark()).rejects.toMatchObject(unreadable(cause));
});

test('a damaged table is reported', async () => {
  const { path, observer } = emptyFolder();
  create(path, `CREATE TABLE t (v); INSERT INTO t SELECT i FROM ${series(5000)}`);
  await observer.mark();
  writeFileSync(path, readFileSync(path).fill(5, 4096, 8192));
  await expect(observer.changes()).rejects.toMatchObject(unreadable('integrity_check'));
});

test.each([
  ['delete', '-journal'],
  ['wal', '-wal'],
])('after a kill in mid-write in %s mode, reads what was committed and alters nothing', async (mode, suffix) => {
  const { path, observer } = emptyFolder();
  create(path, `PRAGMA journal_mode = ${mode}; CREATE TABLE t (v); INSERT INTO t SELECT i FROM ${series(30_000)}`);
  await observer.mark();
  const app = await runInProcess(
    path,
    `INSERT INTO t VALUES ('saved'); PRAGMA cache_size = 2; BEGIN; UPDATE t SET v = 'uncommitted'`,
  );
  await app.kill();
  const files = () => Buffer.concat([readFileSync(path), readFileSync(path + suffix)]);
  const wreck = files();
  expect(wreck.includes('uncommitted')).toBe(true);

  expect(await observer.changes()).toMatchObject([{ added: [{ v: 'saved' }], changed: [], removed: [] }]);
  expect(await observer.rows('t', `v = 'uncommitted'`)).toEqual([]);
  expect(files().equals(wreck)).toBe(true);
});

test('waits for a lock without blocking the event loop', async () => {
  const { app, observer } = await markedApp('CREATE TABLE t (v)');
  app.exec('BEGIN EXCLUSIVE; INSERT INTO t VALUES (1)');
  utimesSync(app.name, 1, 1);
  const [delta] = await Promise.all([observer.changes(), sleep(50).then(() => app.exec('COMMIT'))]);
  expect(delta).toMatchObject([{ added: [{ v: 1 }] }]);
});

test('gives up on a lock that is never released', async () => {
  const { path, observer } = emptyFolder();
  await runInProcess(path, 'CREATE TABLE t (v); BEGIN EXCLUSIVE');
  await expect(observer.mark()).rejects.toMatchObject(unreadable('stayed locked'));
});

test.each(['delete', 'wal'])("in %s mode, holds no lock of its own and keeps this process's", async (mode) => {
  const { app, path, observer } = await markedApp(`PRAGMA journal_mode = ${mode}; CREATE TABLE t (v)`);
  expect((await runInProcess(path, 'INSERT INTO t VALUES (1)')).outcome).toBe('done');
  app.exec('BEGIN IMMEDIATE');
  expect(await observer.changes()).toHaveLength(1);
  expect((await runInProcess(path, 'INSERT INTO t VALUES (2)')).outcome).toBe('SQLITE_BUSY');
});

test('sees a commit that left the size and time of the log as they were', async () => {
  const { app, path, observer } = await markedApp(`
    PRAGMA journal_mode = wal; CREATE TABLE t (v); CREATE TABLE filler AS SELECT zeroblob(99999);
    PRAGMA wal_checkpoint(RESTART); INSERT INTO t VALUES (1)`);
  const backdate = () => [path, `${path}-wal`].forEach((file) => utimesSync(file, 1, 1));
  backdate();
  await observer.mark();
  app.exec('INSERT INTO t VALUES (2)');
  backdate();
  expect(await observer.changes()).toMatchObject([{ added: [{ v: 2 }] }]);
});

test('does not trust a timestamp that a later write could share', async () => {
  const { app, path, observer } = await markedApp('CREATE TABLE t (v)');
  const recent = Date.now() / 1000 + 60;
  utimesSync(path, recent, recent);
  await observer.mark();
  app.exec('INSERT INTO t VALUES (1)');
  utimesSync(path, recent, recent);
  expect(await observer.changes()).toHaveLength(1);
});

test('observers share a scratch folder, follow links, and clean up', async () => {
  const { app, folder, path, scratch, observer } = await markedApp('PRAGMA journal_mode = wal; CREATE TABLE t (v)');
  symlinkSync(path, join(folder, 'link'));
  const second = observeSqlite({ path: join(folder, 'link'), scratch });
  app.exec('INSERT INTO t VALUES (1)');
  for (const file of [path, `${path}-wal`]) utimesSync(file, 1, 1);
  await second.mark();
  app.exec('INSERT INTO t VALUES (2)');
  expect((await observer.changes())[0]?.added).toHaveLength(2);
  expect((await second.changes())[0]?.added).toHaveLength(1);
  await Promise.all([observer.close(), second.close()]);
  expect(readdirSync(scratch)).toEqual([]);
});
