import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished, vi } from 'vitest';
import { TranscriptReader } from '../src/index.js';
import { ids, newStore, tempFolder } from './fixture.js';

const contents = (page) => page.rows.map(({ content }) => content);

it.each(['WAL', 'DELETE'])('never makes a writer in another process fail, in %s mode', async (journal) => {
  const { store, reader } = newStore('26', journal, { patienceMs: 30_000 });
  for (let n = 0; n < 3000; n++) store.say('s', 'user', 'earlier');
  let { last } = await reader.page('s');
  store.database.close();
  const writer = spawn(process.execPath, [fileURLToPath(new URL('writer.js', import.meta.url)), store.path]);
  onTestFinished(() => void writer.kill());
  const ended = Promise.all([text(writer.stdout), text(writer.stderr), once(writer, 'exit')]);

  const seen = [];
  const catchUp = async () => {
    const page = await reader.page('s', { since: last, limit: 2000 });
    seen.push(...contents(page));
    last = page.last;
    return page.hasMore;
  };
  for (let round = 0; (round < 15 || seen.length < 300) && writer.exitCode === null; round++)
    await Promise.all([catchUp(), reader.rows('s'), reader.search('absent'), reader.list()]);
  writer.stdin.end();
  const [written, errors, [code]] = await ended;
  while (await catchUp());
  expect([errors, code]).toEqual(['', 0]);
  expect(seen).toEqual(Array.from({ length: Number(written) }, (_, n) => `live ${n}`));
});

it('gives the last good page while the store is busy, and says so', async () => {
  const { store, reader } = newStore('31', 'DELETE', { patienceMs: 20 });
  store.say('s', 'user', 'one');
  const good = await reader.page('s');
  store.database.exec('BEGIN EXCLUSIVE');
  expect(await reader.page('s')).toEqual({ ...good, stale: true });
  await expect(reader.page('s', { limit: 7 })).rejects.toMatchObject({ code: 'unavailable', reason: 'busy' });
  store.database.exec('COMMIT');
  expect(await reader.page('s')).toEqual(good);
});

it.each([
  ['missing', () => {}],
  ['foreign', (path) => writeFileSync(path, '')],
  ['foreign', (path) => writeFileSync(path, 'plain text '.repeat(100))],
  ['foreign', (path) => mkdirSync(path)],
  ['foreign', (path) => new Sqlite(path).exec('CREATE TABLE sessions (id); CREATE TABLE messages (body)').close()],
  ['corrupt', (path) => writeFileSync(path, readFileSync(newStore('31', 'DELETE').store.path).fill(7, 4096))],
])('calls a %s store unavailable (%#)', async (reason, make) => {
  const home = tempFolder();
  make(join(home, 'state.db'));
  const reader = new TranscriptReader({ home });
  for (const read of [() => reader.page('s'), () => reader.list(), () => reader.rows('s'), () => reader.search('x')])
    await expect(read()).rejects.toMatchObject({ code: 'unavailable', reason });
});

it('reads a WAL store in a read-only folder, and changes no byte of it', async () => {
  const { store, reader } = newStore();
  store.say('s', 'user', 'one');
  store.database.close();
  const before = readFileSync(store.path);
  chmodSync(store.home, 0o500);
  onTestFinished(() => chmodSync(store.home, 0o700));
  expect(contents(await reader.page('s'))).toEqual(['one']);
  expect(readFileSync(store.path).equals(before)).toBe(true);
});

it.each(['WAL', 'DELETE'])('answers an unchanged poll from memory, and sees an edit in place (%s)', async (journal) => {
  const { store, reader } = newStore('31', journal);
  store.say('s', 'user', 'one');
  vi.useFakeTimers({ toFake: ['Date', 'performance'], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  await new Promise((resolve) => setTimeout(resolve, 30));
  const page = await reader.page('s');
  expect(await reader.page('s')).toBe(page);
  store.database.exec("UPDATE messages SET content = 'two'");
  expect(contents(await reader.page('s'))).toEqual(['two']);
});

it('keeps its history while a conversation grows, and resets on a rewind or a replaced store', async () => {
  const { store, reader } = newStore('31', 'DELETE');
  const kept = store.say('s', 'user', 'kept');
  const first = await reader.page('s');
  const undone = store.say('s', 'user', 'undone');
  expect(await reader.page('s', { since: first.last })).toMatchObject({
    history: first.history,
    rows: [{ id: undone }],
  });
  store.rewind('s', undone);
  const rewound = await reader.page('s', { since: first.last });
  expect([rewound.reset, rewound.history === first.history, ids(rewound.rows)]).toEqual([true, false, [kept]]);

  const other = newStore('31', 'DELETE').store;
  other.say('s', 'user', 'another');
  other.rewind('s', 99);
  renameSync(other.path, store.path);
  expect(await reader.page('s', { since: rewound.last })).toMatchObject({
    reset: true,
    rows: [{ content: 'another' }],
  });
  for (const request of [{ since: 'nonsense' }, { since: 'start', before: 'start' }, { limit: 1e6 }])
    await expect(reader.page('s', request)).rejects.toMatchObject({ code: 'bad_input' });
});

it('follows a conversation through a lock, a continuation and a rewind', async () => {
  const { store, reader } = newStore('31', 'DELETE', { patienceMs: 10 });
  const stop = new AbortController();
  const pages = reader.follow('s', { intervalMs: 1, signal: stop.signal });
  const next = async () => (await pages.next()).value;
  expect((await next()).rows).toEqual([]);
  store.say('s', 'user', 'one');
  expect(await next()).toMatchObject({ reset: false, rows: [{ content: 'one' }] });
  store.database.exec("BEGIN EXCLUSIVE; UPDATE sessions SET end_reason = 'compression'");
  expect(await next()).toMatchObject({ stale: true, rows: [] });
  const two = store.say(store.session('t', { parent_session_id: 's' }), 'user', 'two');
  store.database.exec('COMMIT');
  expect(await next()).toMatchObject({ session: 't', stale: false, reset: false, rows: [{ content: 'two' }] });
  store.rewind('t', two);
  expect(await next()).toMatchObject({ reset: true, rows: [{ content: 'one' }] });
  stop.abort();
  expect((await pages.next()).done).toBe(true);
});
