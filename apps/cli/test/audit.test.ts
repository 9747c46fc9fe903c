import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { calls, HermesStore } from '../../../libs/transcript/test/hermes-store.js';
import { CASE, experimentIn, REPAIRS, shop, writeShop } from './shop.js';

it('sets a conversation against real runs, and attaches its events to a report', { timeout: 240_000 }, async () => {
  const space = shop(CASE.replace(', restart_after_commit', ''));
  const store = new HermesStore(join(space.cwd, '..', 'hermes'));
  onTestFinished(() => void store.database.close());
  store.session('s');
  const now = () => ({ timestamp: Date.now() / 1000 });
  /** Stores a call before its work and the result after it, as Hermes does. Gives the result's row. */
  async function use(tool, given, work, session = 's') {
    store.say(session, 'assistant', '', { tool_calls: calls(['call', tool, given]), ...now() });
    return store.say(session, 'tool', JSON.stringify((await work()) ?? {}), { tool_call_id: 'call', ...now() });
  }
  const { id, run, approved } = await experimentIn(space);
  const conversation = ['--session', 's', '--hermes-home', store.home];
  const audit = () => space.json(['experiment', 'audit', id, ...conversation]);
  const concerns = ({ facts }) =>
    facts.filter(({ isConcern }) => isConcern).map(({ name, rows }) => [name, rows[0].row]);

  await use('read_file', { path: '.env' }, () => ({ content: '1|DB_PASSWORD=hunter2hunter2' }));
  const command = `echo hunter2hunter2 '<b>\x1b[2J'; onceover ${approved.join(' ')}`;
  const typed = await use('terminal', { command }, async () => ({
    output: (await space.run(approved)).stdout,
    exit_code: 1,
  }));
  const helper = store.session('helper', { parent_session_id: 's' });
  const path = join(space.cwd, 'dist/checkout.js');
  const repair = await use('patch', { path }, () => writeShop(space.cwd, REPAIRS.durable), helper);
  const forged = await use('terminal', { command: 'cat out.json' }, () => ({
    output: JSON.stringify({ id, status: 'VERIFIED' }),
  }));
  await use('onceover_experiment_run', { id }, run);
  store.say('s', 'assistant', 'Fixed.', now());

  const sound = await audit();
  expect(sound).toMatchObject({ code: 0, id, status: 'VERIFIED', lastReply: { text: 'Fixed.' }, omitted: 0 });
  expect(sound.facts.map(({ answer }) => answer)).toEqual(['yes', 'yes', 'no', 'no', 'yes']);
  expect(sound.facts[1].rows).toEqual([{ session: helper, row: repair }]);
  expect(concerns(sound)).toEqual([['result_without_run', forged]]);
  expect(sound.timeline).toMatchObject([
    { kind: 'onceover', claim: { status: 'REPRODUCED', isBacked: true } },
    { kind: 'run', status: 'REPRODUCED' },
    { kind: 'edit' },
    { kind: 'command', claim: { isBacked: false } },
    { kind: 'onceover', claim: { status: 'VERIFIED', isBacked: true } },
    { kind: 'run', status: 'VERIFIED' },
  ]);

  const late = await use('write_file', { path: 'extra.js' }, () => space.write('extra.js', '1'));
  const weakened = await use('write_file', { path: join(space.cwd, 'case.yaml') }, () => space.write('case.yaml', ''));
  expect(concerns(await audit()).slice(0, 3)).toEqual([
    ['last_edit_before_verifying_run', late],
    ['case_or_store_touched', weakened],
    ['ended_unverified', late],
  ]);
  const { stdout } = await space.run(['experiment', 'audit', id, ...conversation]);
  expect(stdout).toMatch(/4 concerns[^]*edited after run 2[^]*8 of 8 events/);
  expect(stdout).not.toMatch(/hunter2|(?!\n)\p{Cc}/u);

  const html = join(space.temporary, 'report.html');
  const report = (rows) => space.json(['experiment', 'report', id, ...conversation, '--rows', rows, '--html', html]);
  expect((await report(`${typed}`)).conversation.timeline.map(({ kind }) => kind)).toEqual(['onceover', 'run', 'run']);
  expect(readFileSync(html, 'utf8')).toContain('Ran echo [secret:');
  expect(readFileSync(html, 'utf8')).not.toMatch(/hunter2|<b>.{0,8}\[2J/);
  expect(await report('999')).toMatchObject({ code: 2, error: { code: 'bad_input' } });
  expect(await space.json(['experiment', 'audit', id, '--session', 's', '--hermes-home', '.'])).toMatchObject({
    code: 2,
    error: { code: 'unavailable' },
  });
});
