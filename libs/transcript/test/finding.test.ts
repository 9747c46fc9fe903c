import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { defaultHome, findProfiles, profileHome } from '../src/index.js';
import { ids, newStore, tempFolder } from './fixture.js';
import { calls, HermesStore } from './hermes-store.js';

it('finds the home and the profiles, also from inside a profile', () => {
  const root = tempFolder();
  const work = join(root, 'profiles', 'work');
  for (const home of [root, work]) new HermesStore(home).database.close();
  mkdirSync(join(root, 'profiles', 'unused'));
  expect(defaultHome({})).toBe(join(homedir(), '.hermes'));
  expect(defaultHome({ HERMES_HOME: work })).toBe(work);
  expect(findProfiles(work).map(({ home }) => home)).toEqual([root, work]);
  expect(profileHome(work, 'default')).toBe(root);
  expect(() => profileHome(root, '../x')).toThrow('default, work');
});

it('lists a chain once, branches and resets on their own, and subagents on request', async () => {
  const { store, reader } = newStore();
  const child = (id, parent, marker?, more?) =>
    store.session(id, { parent_session_id: parent, model_config: JSON.stringify(marker ?? {}), ...more });
  child('branch', 's', { _branched_from: 's' }, { end_reason: 'compression' });
  child('branch 2', 'branch', { _branched_from: 's' });
  child('tool', 'branch', {}, { source: 'tool' });
  child('reset', 's', { _reset_from: 's' });
  child('helper', 's', { _delegate_from: 's' }, { end_reason: 'compression' });
  child('helper 2', 'helper', { _delegate_from: 's' });
  store.session('old', { archived: 1 });
  const rows = [store.say('branch', 'user', 'First\nwords'), store.say('branch 2', 'user', 'More')];

  expect(ids((await reader.list()).conversations)).toEqual(['reset', 'branch 2', 's']);
  expect(await reader.list({ limit: 1, offset: 1 })).toMatchObject({
    conversations: [{ id: 'branch 2' }],
    hasMore: true,
  });
  expect((await reader.list({ all: true })).conversations).toHaveLength(6);
  expect(await reader.describe('branch')).toMatchObject({
    id: 'branch 2',
    title: 'First words',
    relation: 'branch',
    children: [{ id: 'tool', relation: 'subagent' }],
  });
  expect(ids(await reader.rows('branch 2'))).toEqual(rows);
  await expect(reader.page("s' OR 1 --")).rejects.toMatchObject({ code: 'no_session' });
});

it('survives sessions that are their own ancestors', async () => {
  const { store, reader } = newStore();
  store.session('a', { parent_session_id: 'b', end_reason: 'compression' });
  store.session('b', { parent_session_id: 'a', end_reason: 'compression' });
  expect((await reader.describe('a')).sessions).toEqual(['b', 'a']);
});

it('searches what is shown, once for each message', async () => {
  const { store, reader } = newStore();
  store.say('s', 'user', 'Größe 100%', { timestamp: 1, active: 0, compacted: 1 });
  const listed = store.say('s', 'user', '\0json:["x", "gr\\u00f6\\u00dfe 100%"]');
  const copy = store.say('s', 'user', 'Größe 100%', { timestamp: 1 });
  store.say('s', 'user', 'größe 100%', { active: 0 });
  store.say('s', 'user', 'größe 100%', { display_kind: 'hidden' });
  store.say('s', 'user', 'größe 1000');
  const far = store.say(store.session('t'), 'assistant', 'GRÖßE 100%', { id: 9e9 });
  const rows = async (options?) => (await reader.search('größe 100%', options)).hits.map(({ row }) => row);
  expect(await rows()).toEqual([far, copy, listed]);
  expect(await rows({ session: 's' })).toEqual([copy, listed]);
  expect(await reader.search('größe', { limit: 1 })).toMatchObject({
    hits: [{ snippet: 'GRÖßE 100%' }],
    hasMore: true,
  });
});

it('finds a phrase whose words are stored in another order, and one with no word', async () => {
  const { store, reader } = newStore();
  const tool_calls = JSON.stringify([{ function: { arguments: '{"command":"npm test"}', name: 'terminal' } }]);
  const row = store.say('s', 'assistant', '', { tool_calls });
  store.say('s', 'user', 'npm, then the terminal command');
  for (const text of ['terminal {"command":"npm test', '":"'])
    expect((await reader.search(text)).hits).toMatchObject([{ row }]);
});

it('cannot be made to spell out what it masks', async () => {
  const { store, reader } = newStore('31', 'WAL', { mask: (text) => text.replaceAll('hunter2', '*') });
  store.say('s', 'user', 'use hunter2');
  expect((await reader.search('hunter')).hits).toEqual([]);
  expect((await reader.search('use')).hits).toMatchObject([{ snippet: 'use *' }]);
});

it('binds to one live session, or says why not', async () => {
  const { store, reader } = newStore();
  store.session('ended', { ended_at: 5 });
  store.session('compressed', { ended_at: 5, end_reason: 'compression' });
  store.session('next', { parent_session_id: 'compressed' });
  const hermes = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  const started = Date.now() / 1000;
  onTestFinished(() => void hermes.kill());
  const pids = [hermes.pid];
  const leased = (sessions, process_start_time = started) => {
    const entries = sessions.map((session_id) => ({ session_id, pid: hermes.pid, process_start_time }));
    mkdirSync(join(store.home, 'runtime'), { recursive: true });
    writeFileSync(join(store.home, 'runtime', 'active_sessions.json'), JSON.stringify({ entries }));
    return reader.bind({ pids });
  };
  const none = (reason) => ({ session: null, reason });

  expect(await reader.bind({ session: 'compressed' })).toEqual({ session: 'next' });
  expect(await reader.bind({ session: 'ended' })).toEqual(none('ended'));
  expect(await reader.bind({ pids })).toEqual(none('no_lease'));
  expect(await leased(['s', 'next'])).toEqual(none('ambiguous'));
  expect(await leased(['s', 'unwritten'])).toEqual(none('ambiguous'));
  expect(await leased(['unwritten'])).toEqual(none('unknown_session'));
  expect(await leased(['ended'])).toEqual(none('ended'));
  expect(await leased(['s'], started - 600)).toEqual(none('dead_process'));
  expect(await leased(['s'])).toEqual({ session: 's' });
  hermes.kill();
  await once(hermes, 'exit');
  expect(await reader.bind({ pids })).toEqual(none('dead_process'));
});

it("gathers a subagent's calls, counts undone ones, and skips copies that got a new time", async () => {
  const { store, reader } = newStore('22');
  for (const state of [{ active: 0, compacted: 1 }, {}]) {
    store.say('s', 'assistant', '', { tool_calls: calls(['c1', 'patch', { path: 'a' }]), ...state });
    store.say('s', 'tool', '{"success":true}', { tool_call_id: 'c1', ...state });
  }
  store.say('s', 'assistant', 'Fixed');
  store.rewind('s', store.use('s', 'patch', { path: 'undone' }, {}) - 1);
  store.use(store.session('helper', { parent_session_id: 's' }), 'patch', { path: 'b' }, {});
  expect(await reader.activity('s', ({ session, label }) => `${session}: ${label}`)).toMatchObject({
    steps: ['s: Wrote a', 'helper: Wrote b'],
    lastReply: { text: 'Fixed' },
    undoneSteps: 1,
  });
});

it('skips the pruned copies of a call, and keeps a new call that reuses its id', async () => {
  const { store, reader } = newStore('22');
  const call = (path, timestamp, more?) =>
    store.say('s', 'assistant', '', { tool_calls: calls(['c1', 'patch', { path }]), timestamp, ...more });
  const result = (content, timestamp, more?) =>
    store.say('s', 'tool', content, { tool_call_id: 'c1', tool_name: 'patch', timestamp, ...more });
  const old = { active: 0, compacted: 1 };
  call('a', 1, old);
  result('{"diff":"long"}', 2, old);
  result('[pruned]', 2, old);
  call('a', 5, old);
  result('[pruned]', 5.000001, old);
  call('b', 7);
  result('{}', 8);
  expect((await reader.activity('s', ({ label }) => label)).steps).toEqual(['Wrote a', 'Wrote b']);
});
