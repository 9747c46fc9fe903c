import { fork } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { openStore, queryBuilder } from '../src/index.js';

const migrations = ['CREATE TABLE runs (id INTEGER PRIMARY KEY)', 'ALTER TABLE runs ADD verdict TEXT'];
const options = { name: 'run history', applicationId: 0xf00dcafe, migrations };
const modeOf = (file: string) => statSync(file).mode & 0o777;
const failure = (code: string) => expect.objectContaining({ name: 'StoreError', code });

let folder: string;
let path: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'onceover-sqlite-'));
  path = join(folder, 'store.db');
  return () => rmSync(folder, { recursive: true });
});

test('a new store is private, in WAL mode and enforces foreign keys', () => {
  const nested = join(folder, 'a', 'store.db');
  const store = openStore(nested, { ...options, synchronous: 'FULL' });
  expect([join(folder, 'a'), nested, `${nested}-wal`, `${nested}-shm`].map(modeOf)).toEqual([
    0o700, 0o600, 0o600, 0o600,
  ]);
  const settings = ['journal_mode', 'foreign_keys', 'synchronous', 'user_version'];
  expect(settings.map((name) => store.pragma(name, { simple: true }))).toEqual(['wal', 1, 2, 2]);
  store.close();
});

test('an older store is migrated with its data, and made private again', async () => {
  openStore(path, { ...options, migrations: migrations.slice(0, 1) })
    .exec('INSERT INTO runs VALUES (7)')
    .close();
  chmodSync(path, 0o644);
  const queries = await queryBuilder<{ runs: { id: number; verdict: string | null } }>(openStore(path, options));
  expect(await queries.selectFrom('runs').selectAll().execute()).toEqual([{ id: 7, verdict: null }]);
  expect([path, `${path}-wal`, `${path}-shm`].map(modeOf)).toEqual([0o600, 0o600, 0o600]);
  await queries.destroy();
});

test.each([
  ['NONSENSE', 'syntax error'],
  ['INSERT INTO notes VALUES (99)', 'broke a foreign key'],
])('a migration that fails on %s leaves nothing behind', (script, message) => {
  openStore(path, options).close();
  const broken = [...migrations, 'CREATE TABLE notes (run REFERENCES runs)', script];
  expect(() => openStore(path, { ...options, migrations: broken })).toThrow(message);
  const store = openStore(path, options);
  expect(store.prepare('SELECT name FROM sqlite_schema').pluck().all()).toEqual(['runs']);
  store.close();
});

test.each([
  ['a newer store', 'newer_format', () => openStore(path, { ...options, migrations: [...migrations, ''] }).close()],
  ['another kind of store', 'foreign', () => openStore(path, { ...options, applicationId: 5 }).close()],
  ["an app's database", 'foreign', () => new Sqlite(path).exec('CREATE TABLE t (v)').close()],
  ['a text file', 'foreign', () => writeFileSync(path, 'plain text '.repeat(100))],
  [
    'a damaged store',
    'corrupt',
    () => {
      openStore(path, options).close();
      writeFileSync(path, readFileSync(path).fill(0xff, 100));
    },
  ],
])('%s is refused untouched', (_, code, make) => {
  make();
  chmodSync(path, 0o644);
  const state = () => [readdirSync(folder), modeOf(path), readFileSync(path)];
  const before = state();
  expect(() => openStore(path, options)).toThrow(failure(code));
  expect(state()).toEqual(before);
});

test("a foreign file's leftover log is not checkpointed", () => {
  const app = new Sqlite(join(folder, 'app.db')).exec('PRAGMA journal_mode = WAL; CREATE TABLE t (v)');
  for (const suffix of ['', '-wal']) copyFileSync(app.name + suffix, path + suffix);
  app.close();
  const state = () => [readFileSync(path), readFileSync(`${path}-wal`)];
  const before = state();
  expect(() => openStore(path, options)).toThrow(failure('foreign'));
  expect(state()).toEqual(before);
});

test('a path that cannot hold a file is unwritable', () => {
  mkdirSync(path);
  expect(() => openStore(path, options)).toThrow(failure('unwritable'));
  writeFileSync(join(folder, 'file'), '');
  expect(() => openStore(join(folder, 'file', 'store.db'), options)).toThrow(failure('unwritable'));
});

test('many processes may create one store at once', async () => {
  const execArgv = ['--import', 'tsx'];
  const openers = Array.from({ length: 8 }, () => fork(join(import.meta.dirname, 'opener.ts'), { execArgv }));
  onTestFinished(() => openers.forEach((opener) => opener.kill()));
  const replies = () => Promise.all(openers.map(async (opener) => (await once(opener, 'message'))[0]));
  await replies();
  for (let round = 0; round < 25; round++) {
    const fresh = join(folder, String(round), 'store.db');
    for (const opener of openers) opener.send({ path: fresh, options });
    expect(await replies()).toEqual(openers.map(() => 'saved'));
    const store = openStore(fresh, options);
    expect(store.prepare('SELECT count(*) FROM runs').pluck().get()).toBe(openers.length);
    store.close();
  }
});
