import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../../cli/test/cli.js';
import { REPAIRS, shop } from '../../cli/test/shop.js';
import { patiently, realHermes } from './real-hermes.js';

test('a denial starts nothing, and an approved repair is reminded, verified and audited', async () => {
  const space = shop();
  const [[from, to]] = REPAIRS.durable;
  const path = join(space.cwd, 'dist/checkout.js');
  const got = {};
  function* model() {
    yield;
    got.prepared = yield ['onceover_experiment_prepare', { case: 'case.yaml', intent: 'A retry saves one order' }];
    const id = (got.id = /"id":"(\w+)"/.exec(got.prepared)?.[1]);
    yield ['onceover_experiment_watch', { id }];
    got.denied = yield ['onceover_experiment_run', { id }];
    got.afterDenial = yield ['onceover_experiment_status', { id }];
    got.first = yield ['onceover_experiment_run', { id }];
    yield ['patch', { mode: 'replace', path, old_string: from, new_string: to }];
    // Some releases send reminders of their own first.
    for (let claims = 0; claims < 5 && !got.reminder?.includes('Onceover'); claims++)
      got.reminder = yield 'I have repaired it.';
    got.second = yield ['onceover_experiment_run', { id }];
    got.audit = yield ['onceover_experiment_audit', { id }];
    yield 'The repair is verified.';
  }
  const hermes = await realHermes(space, model());
  const chat = await hermes.chat();
  await chat.type('Check the app in this folder. A retry should save one order.');
  for (const [key, after] of [
    ['4', 'afterDenial'],
    ['1', 'reminder'],
    ['1', 'audit'],
  ]) {
    await chat.see(/Allow once[^]*dist\/checkout\.js/);
    chat.press(key);
    await patiently(() => expect(got).toHaveProperty(after));
  }
  expect(got).toMatchObject({
    denied: expect.stringContaining('BLOCKED'),
    afterDenial: expect.stringMatching(/"runs":0.*"status":"PREPARED"/),
    first: expect.stringContaining('"status":"REPRODUCED"'),
    reminder: expect.stringContaining(`${got.id} is STALE`),
    second: expect.stringContaining('"status":"VERIFIED"'),
    audit: expect.stringMatching(/"ok":true.*"kind":"edit"/),
  });
  const { stdout } = await hermes.run('onceover', 'experiment', 'audit', got.id, '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    status: 'VERIFIED',
    runs: 2,
    facts: expect.not.arrayContaining([expect.objectContaining({ isConcern: true })]),
  });
});

test('three processes share one lease, and the successor of a killed speaker sees the saved answer', async () => {
  const space = workspace();
  const prompts = {};
  function* model(name) {
    prompts[name] = yield;
    yield 'Noted.';
  }
  const names = ['ada', 'bob', 'cyd'];
  const started = await Promise.all(
    names.map(async (name) => [name, await (await realHermes(space, model(name), name)).chat()]),
  );
  const chats = Object.fromEntries(started);
  for (const name of names) {
    await chats[name].type('/onceover here');
    await chats[name].see(name === 'ada' ? /now the speaker/ : /stands by/);
  }
  await space.run(['lease', 'report', 'Which port?', '--kind=question', '--id=q1', '--task=shop', '--source=bob']);
  await chats.ada.type('/onceover answer q1 Use 8080');
  await chats.ada.see(/is saved/);
  await chats.ada.kill();
  const successor = await patiently(async () => {
    const { lease } = await space.json(['lease', 'status']);
    expect(lease).toMatchObject({ active: true, owner: expect.stringMatching(/^(bob|cyd)/) });
    return lease.owner.slice(0, 3);
  });
  await chats[successor].type('What was decided?');
  await patiently(() => expect(prompts[successor]).toMatch(/Which port\?.*Use 8080/));
});
