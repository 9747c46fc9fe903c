import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { example, workspace } from '../../cli/test/cli.js';
import { CASE, git, REPAIRS, shop } from '../../cli/test/shop.js';
import { serve } from './host.js';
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

/** Plays one turn that makes these calls, with every plan approved, and gives their results. */
async function turn(space, calls, options) {
  const results = [];
  function* model() {
    yield;
    for (const call of calls) results.push(yield typeof call === 'function' ? call(results) : call);
    yield 'Done.';
  }
  await (await realHermes(space, model(), 'hermes', options)).run('chat', '--yolo', '-q', 'Check the app.');
  return results;
}

test('a case is given as an object, an edit by command is noticed, and a campaign runs', async () => {
  const space = shop();
  space.write('all.yaml', 'cases: [{ contract: case.yaml, repetitions: 2 }]');
  const onIt = (tool) => (results) => [`onceover_experiment_${tool}`, { id: /"id":"(\w+)"/.exec(results[0])?.[1] }];
  const results = await turn(space, [
    ['onceover_experiment_prepare', { case: parse(CASE), intent: 'A retry saves one order' }],
    onIt('watch'),
    onIt('run'),
    ['terminal', { command: 'echo "// edited" >> dist/checkout.js' }],
    ['onceover_campaign_run', { campaign: 'all.yaml' }],
    ['skill_view', { name: 'onceover:repair' }],
  ]);
  expect(results.slice(2)).toEqual(
    ['"status":"REPRODUCED"', ' is STALE', '"FAIL":2', 'Freeze it'].map((text) => expect.stringContaining(text)),
  );
});

test.each([
  ['Node', { command: ['/no/such/node'] }, /Install Node.*onceover hermes install/],
  ['browser', { chrome_path: '/no/such/browser' }, /CHROME_PATH/],
])('with no %s, the result says what to do', async (_, settings, mend) => {
  const [result] = await turn(workspace(), [['onceover_run', { case: example('checkout-broken') }]], { settings });
  expect(result).toMatch(mend);
});

const LISTENER = `
def register(ctx):
    def hear(**trace):
        with open(__file__ + ".heard", "a") as file:
            print(trace["path"], file=file)
    if hasattr(ctx, "subscribe"):
        ctx.subscribe("onceover:trace.captured", hear)
    else:
        hear(path="no events in this release")
`;

test("a proxy outlives Node's death, and another plugin hears of its traffic", async () => {
  const space = workspace();
  const target = await serve(() => 'tea');
  let started;
  function* model() {
    yield;
    started = yield ['onceover_proxy_start', { target }];
    yield 'It is recording.';
  }
  const hermes = await realHermes(space, model(), 'hermes', { plugins: ['listener'] });
  const folder = join(hermes.hermesHome, 'plugins/listener');
  mkdirSync(folder);
  writeFileSync(join(folder, 'plugin.yaml'), 'name: listener');
  writeFileSync(join(folder, '__init__.py'), LISTENER);
  const chat = await hermes.chat();
  await chat.type('Record my API.');
  await chat.see(/It is recording/);
  const { url, pid } = JSON.parse(started).data;
  process.kill(pid, 'SIGKILL');
  await patiently(async () => expect(await (await fetch(`${url}/orders`)).json()).toBe('tea'));
  await patiently(() =>
    expect(readFileSync(join(folder, '__init__.py.heard'), 'utf8')).toMatch(/^(\/orders|no events)/),
  );
  await chat.type('/onceover status');
  await chat.see(/is back/);
});

test('Hermes installs the portable copy, past its scan and its doctor where it has them', async () => {
  const space = workspace();
  await space.run(['hermes', 'install', '--out', '.']);
  for (const words of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Publish'],
  ])
    git(space.cwd, ...words);
  const hermes = await realHermes(space, [].values());
  rmSync(join(hermes.hermesHome, 'plugins/onceover'), { recursive: true });
  // With no --force and nobody to ask, any finding above medium fails this.
  await hermes.run('plugins', 'install', `file://${space.cwd}`, '--enable');
  const hasDoctor = (await hermes.run('plugins', '--help')).stdout.includes('doctor');
  const { stdout } = await hermes.run('plugins', ...(hasDoctor ? ['doctor', 'onceover', '--ci'] : ['list']));
  expect(stdout).toContain('onceover');
  expect(stdout).not.toMatch(/WARN|ERROR/);
});
