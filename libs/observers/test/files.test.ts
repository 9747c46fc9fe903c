import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { observeFiles } from '../src/index.js';
import { emptyFolder } from './sqlite-fixture.js';

function watched(file: string) {
  const path = join(emptyFolder().folder, file);
  return { path, observer: observeFiles({ path, name: 'store' }) };
}
const age = (path: string) => utimesSync(path, 1000, 1000);
const upload = (path: string, text: string) => ({
  path,
  size: text.length,
  sha256: createHash('sha256').update(text).digest('hex'),
});

test('a JSON file is empty while missing, then its lists are tables', async () => {
  const { path, observer } = watched('db.json');
  await observer.mark();
  expect(observer.absence()).toContain(path);
  writeFileSync(path, '\uFEFF{"posts": [{"id": 1, "likes": 0}]}\n');
  expect(await observer.changes()).toMatchObject([{ table: 'posts', added: [{ id: 1, likes: 0 }] }]);
  expect(observer.absence()).toBeUndefined();
  await observer.mark();
  writeFileSync(path, '\uFEFF{"posts": [{"id": 1, "likes": 1}]}\n');
  const delta = await observer.changes();
  expect(delta).toMatchObject([{ changed: [{ before: { likes: 0 }, after: { likes: 1 } }] }]);
  expect(await observer.changes()).toBe(delta);
  rmSync(path);
  expect(await observer.changes()).toMatchObject([{ removed: [{ id: 1 }] }]);
});

test.each(['events.jsonl', 'events.log'])('%s is one table from its first line on', async (file) => {
  const { path, observer } = watched(file);
  writeFileSync(path, '{"paid": 5}\n');
  await observer.mark();
  appendFileSync(path, '{"paid": 5}\n');
  expect(await observer.changes()).toEqual([
    { table: 'store', key: [], added: [{ paid: 5 }], removed: [], changed: [] },
  ]);
});

test.each(['', '[{"id": 1}, {"i'])('a file caught at %j is read again', async (half) => {
  const { path, observer } = watched('db.json');
  writeFileSync(path, '[{"id": 1}]');
  await observer.mark();
  writeFileSync(path, half);
  const delta = observer.changes();
  await sleep(20);
  writeFileSync(path, '[{"id": 1}, {"id": 2}]');
  expect(await delta).toMatchObject([{ added: [{ id: 2 }], removed: [] }]);
});

test('a file that stays empty has no rows, and one that stays broken is an error that does not quote it', async () => {
  const { path, observer } = watched('db.json');
  writeFileSync(path, '');
  age(path);
  expect(await observer.rows('store')).toEqual([]);
  writeFileSync(path, '{"token": "secret');
  age(path);
  const error = await observer.changes().catch((failure) => failure);
  expect(error).toMatchObject({ code: 'store_unreadable', message: expect.stringContaining('neither JSON') });
  expect(error.message).not.toContain('secret');
});

test('a folder is a table of its files, without links and SQLite files', async () => {
  const { path, observer } = watched('uploads');
  mkdirSync(join(path, 'deep'), { recursive: true });
  for (const file of ['gone.txt', 'edited.txt']) writeFileSync(join(path, file), 'old');
  await observer.mark();
  rmSync(join(path, 'gone.txt'));
  for (const file of ['edited.txt', 'deep/a.png', 'app.db', 'app.db-wal']) writeFileSync(join(path, file), 'new');
  symlinkSync(path, join(path, 'loop'));
  expect(await observer.changes()).toEqual([
    {
      table: 'store',
      key: ['path'],
      added: [upload('deep/a.png', 'new')],
      removed: [upload('gone.txt', 'old')],
      changed: [{ before: upload('edited.txt', 'old'), after: upload('edited.txt', 'new') }],
    },
  ]);
});

test('JSON in a folder gives tables under a chosen name, and a row under a generated one', async () => {
  const { path, observer } = watched('data');
  mkdirSync(path);
  const files = {
    'orders.json': '[{"id": 1}]',
    'shop.json': '{"carts": [{"id": 2}]}',
    '7f3a.json': '{"n": 3}',
    'bad.json': '{',
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(path, file), text);
  age(join(path, 'bad.json'));
  expect(await observer.changes()).toMatchObject([
    { table: 'orders.json', added: [{ id: 1 }] },
    { table: 'shop.json/carts', added: [{ id: 2 }] },
    { table: 'store', added: [{ path: '7f3a.json', json: '{"n": 3}' }, upload('bad.json', '{')] },
  ]);
});
