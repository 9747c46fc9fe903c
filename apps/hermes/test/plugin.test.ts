import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { eventually, example, workspace } from '../../cli/test/cli.js';
import { CASE, REPAIRS, shop, writeShop } from '../../cli/test/shop.js';
import { host, install, isRunning, serve } from './host.js';

const PREPARE = { case: 'case.yaml', intent: 'A retry saves one order' };

/** A shop whose set-up writes its process id outside the project, and then does `after`. */
function markedShop(after = 'true') {
  const space = shop();
  const mark = join(space.temporary, '..', 'started');
  const setup = ['sh', '-c', `echo $$ > "$0"; ${after}`, mark];
  space.write(
    'case.yaml',
    CASE.replace('app:\n', () => `app:\n  setup: ${JSON.stringify([setup])}\n`),
  );
  return { ...space, mark };
}

test.each(['old', 'new'])(
  'on the %s host, starts and writes nothing until a tool of ours is called',
  async (release) => {
    const space = workspace();
    const hermes = await host(space, { release });
    expect(await hermes.act('ask', { tool: 'terminal', args: {} })).toBeNull();
    expect(await hermes.hook('pre_llm_call')).toBeNull();
    expect(await hermes.act('shell', { args: {} })).toEqual({ output: '' });
    expect(await hermes.hook('pre_verify', { changed_paths: [join(space.cwd, 'a.js')] })).toBeNull();
    const { tools, effects } = await hermes.act('seen');
    expect(effects).toEqual([]);
    expect(tools).toContain('onceover_transcript_show');
    expect(tools.filter((name) => /answer|approve|install|mcp/.test(name))).toEqual([]);

    const listed = await hermes.call('experiment_list');
    expect(listed).toMatchObject({ ok: true, data: { experiments: [] }, middleware_latency_ms: expect.any(Number) });
    expect(Object.keys(listed).at(-1)).toBe('next');
    expect(existsSync(join(space.home, 'runs.db'))).toBe(true);
  },
);

test('starts no Node for stores that hold nothing to tell', async () => {
  const space = shop();
  await space.run(['experiment', 'prepare', 'case.yaml', '--intent', 'One order']);
  await space.run(['lease', 'report', 'Begun', '--kind=update', '--id=u1', '--task=shop', '--source=bob']);
  const hermes = await host(space);
  expect(await hermes.hook('pre_llm_call')).toBeNull();
  expect(await hermes.hook('pre_verify', { changed_paths: [space.cwd] })).toBeNull();
  expect(readdirSync(space.home)).toEqual(expect.arrayContaining(['lease.db', 'runs.db']));
  expect(hermes.children()).toEqual([]);
});

test('reproduces a bug, reminds after the repair, and verifies it', async () => {
  const space = shop();
  const hermes = await host(space);
  const { id, plan } = (await hermes.call('experiment_prepare', PREPARE)).data;
  await hermes.call('experiment_watch', { id });
  expect(await hermes.call('experiment_run', { id }, true)).toMatchObject({
    directive: {
      action: 'approve',
      rule_key: `onceover:${plan.digest}`,
      message: expect.stringContaining('node dist/'),
    },
    data: { status: 'REPRODUCED' },
    untrusted: expect.any(String),
    next: expect.stringContaining('Repair'),
  });
  writeShop(space.cwd, REPAIRS.durable);
  const edited = { changed_paths: [join(space.cwd, 'dist/checkout.js')] };
  expect(await hermes.hook('pre_verify', edited)).toEqual({
    action: 'continue',
    message: expect.stringContaining(`${id} is STALE`),
  });
  expect(await hermes.hook('pre_verify', { changed_paths: [space.temporary] })).toBeNull();
  expect((await hermes.call('experiment_run', { id }, true)).data.status).toBe('VERIFIED');
  expect(await hermes.hook('pre_verify', edited)).toBeNull();
  expect(await hermes.slash('', 'telegram')).toContain(`${id} VERIFIED`);
  expect(await hermes.slash('runs')).toMatch(/PASS[^]*FAIL/);
  expect((await space.json(['experiment', 'report', id])).run.source.session).toBe('s1');
  expect(await hermes.call('compare', { case: 'case.yaml', broken: 'HEAD' }, true)).toMatchObject({
    directive: { message: expect.stringMatching(/on commit \w+, then on /) },
    data: { status: 'VERIFIED' },
  });
});

test('tells of an edit that a command made, once, and again at the end of the turn', async () => {
  const space = shop();
  const hermes = await host(space);
  const { id } = (await hermes.call('experiment_prepare', PREPARE)).data;
  await hermes.call('experiment_watch', { id });
  await hermes.call('experiment_run', { id }, true);
  const command = () => hermes.act('shell', { args: { workdir: space.temporary } });
  expect(await command()).toEqual({ output: '' });
  writeShop(space.cwd, REPAIRS.durable);
  expect(await command()).toEqual({ output: '', onceover: expect.stringContaining(`${id} is STALE`) });
  expect(await command()).toEqual({ output: '' });
  const elsewhere = { changed_paths: [space.temporary] };
  expect((await hermes.hook('pre_verify', elsewhere)).message).toContain(`${id} is STALE`);
  expect(await hermes.hook('pre_verify', { ...elsewhere, session_id: 'another' })).toBeNull();
  await hermes.call('experiment_run', { id }, true);
  expect(await hermes.hook('pre_verify', elsewhere)).toBeNull();
});

test('takes a case as an object, or as its JSON text', async () => {
  const hermes = await host(shop());
  const given = parse(CASE);
  const checked = await hermes.call('validate', { cases: ['case.yaml', given, { ...given, faults: ['fire'] }] });
  expect(checked.data.cases).toMatchObject([{ valid: true }, { valid: true }, { problems: [{ field: 'faults[0]' }] }]);
  const { id } = (await hermes.call('experiment_prepare', { ...PREPARE, case: given })).data;
  expect((await hermes.call('experiment_run', { id }, true)).data.status).toBe('REPRODUCED');
  expect((await hermes.call('run', { case: JSON.stringify(given) }, true)).data.verdict).toBe('FAIL');
  expect((await hermes.call('experiment_prepare', { ...PREPARE, case: 7 })).error.message).toMatch(/^case: expected/);
});

test('shows every case of a campaign, and runs none that changed after the prompt', async () => {
  const space = markedShop();
  space.write('plain.yaml', CASE);
  space.write('all.yaml', 'cases: [{ contract: plain.yaml }, { contract: case.yaml }]');
  const hermes = await host(space);
  const run = { tool: 'onceover_campaign_run', args: { campaign: 'all.yaml' } };
  expect((await hermes.act('ask', run)).message).toMatch(/plain × 1[^]*case × 1\n +setup +sh -c/);
  space.write('plain.yaml', CASE.replace('tea', 'coffee'));
  expect((await hermes.act('handle', run)).error.code).toBe('approval_required');
  expect(existsSync(space.mark)).toBe(false);
  expect((await hermes.call('campaign_run', run.args, true)).data.counts.FAIL).toBe(2);
});

test('starts nothing after a denial, without the prompt, or for a case that changed after it', async () => {
  const space = markedShop();
  const hermes = await host(space);
  const { id, plan } = (await hermes.call('experiment_prepare', PREPARE)).data;
  expect(await hermes.call('experiment_run', { id })).toMatchObject({ error: 'BLOCKED' });
  const unasked = await hermes.act('handle', { tool: 'onceover_experiment_run', args: { id } });
  expect(unasked.error.code).toBe('approval_required');
  expect((await hermes.call('experiment_run', { id, approve: plan.digest }, true)).directive.action).toBe('block');
  expect((await hermes.call('experiment_run', { id: 'feedface' }, true)).directive.action).toBe('block');

  const run = { tool: 'onceover_run', args: { case: 'case.yaml' } };
  expect((await hermes.act('ask', run)).action).toBe('approve');
  space.write('case.yaml', readFileSync(join(space.cwd, 'case.yaml'), 'utf8').replace('true', 'true again'));
  expect((await hermes.act('handle', run)).error.code).toBe('approval_required');
  expect(await hermes.slash(`run ${id}`)).toContain(`onceover approve ${plan.digest}`);
  expect((await hermes.call('compare', { case: 'case.yaml', broken: 'HEAD' })).error).toBe('BLOCKED');
  expect(existsSync(space.mark)).toBe(false);

  expect((await space.run(['approve', plan.digest, '--yes'])).code).toBe(0);
  expect(await hermes.slash(`run ${id}`)).toMatch(/^REPRODUCED/);
  expect(await hermes.slash(`run ${id}`)).toMatch(/^Nothing ran/);
  expect((await hermes.call('run', run.args, true)).data.verdict).toBe('FAIL');
  await space.run(['approve', (await hermes.slash('run case.yaml')).split(' ').at(-1), '--yes']);
  expect(await hermes.slash('run case.yaml')).toMatch(/^FAIL/);
});

test.each(['an interrupt', 'the death of Hermes'])('%s ends the run and its processes', async (cause) => {
  const space = markedShop('exec sleep 600');
  const hermes = await host(space);
  const calling = hermes.call('run', { case: 'case.yaml' }, true);
  await eventually(() => expect(readFileSync(space.mark, 'utf8')).toMatch(/\d\n/));
  const pid = Number(readFileSync(space.mark, 'utf8'));
  if (cause === 'an interrupt') {
    await hermes.act('set');
    expect((await calling).error.message).toContain('interrupted');
  } else await hermes.kill();
  await eventually(() => expect([isRunning(pid), readdirSync(space.temporary)]).toEqual([false, []]));
});

test('keeps one child, without provider keys, and replaces it when it dies', async () => {
  const env = { OPENAI_API_KEY: 'for-the-model', SHOP_MODE: 'test' };
  const hermes = await host(workspace(), { env, settings: { pass_env: ['SHOP_MODE'] } });
  await Promise.all([hermes.call('list'), hermes.call('schema')]);
  const [pid, ...others] = hermes.children();
  expect(others).toEqual([]);
  const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
  expect([environment.includes('SHOP_MODE=test'), environment.includes('for-the-model')]).toEqual([true, false]);
  process.kill(pid, 'SIGKILL');
  await eventually(() => expect(hermes.children()).toEqual([]));
  expect(await hermes.call('list')).toMatchObject({ ok: true });
});

test.each([
  [['/no/such/node'], /Install Node/],
  [['sh', '-c', 'echo broken build >&2; exit 3'], /exit 3. broken build.*Install Node/],
])('says what is wrong, and blocks runs, when the command is %j', async (command, message) => {
  const hermes = await host(workspace(), { settings: { command } });
  expect((await hermes.call('list')).error.message).toMatch(message);
  expect((await hermes.call('experiment_run', { id: 'abcd' }, true)).directive.action).toBe('block');
});

test('keeps one browser between runs, and says what to do without one', async () => {
  const space = workspace();
  const run = { case: example('checkout-broken'), faults: ['after_commit'] };
  const hermes = await host(space);
  const browsers = [];
  for (let round = 0; round < 2; round++) {
    expect((await hermes.call('run', run, true)).data.verdict).toBe('FAIL');
    browsers.push(
      execFileSync('pgrep', ['-P', String(hermes.children()[0]), '-f', 'remote-debugging-pipe']).toString(),
    );
  }
  expect(browsers[1]).toBe(browsers[0]);
  const without = await host(space, { settings: { chrome_path: '/no/such/browser' } });
  expect((await without.call('run', run, true)).data).toMatchObject({
    verdict: 'ERROR',
    reason: expect.stringContaining('CHROME_PATH'),
  });
});

test('names a wrong argument, and what is allowed', async () => {
  const hermes = await host(workspace());
  expect((await hermes.call('chaos_add', { fault: 'fire' })).error.message).toMatch(/^fault: .*latency/);
  expect(await hermes.call('experiment_status', { experiment: 'a' })).toMatchObject({
    error: { message: expect.stringMatching(/^experiment: /) },
    next: expect.stringContaining('parameters: id'),
  });
});

test('hosts a proxy, emits events, and replays a write only once it is approved', async () => {
  let writes = 0;
  const target = await serve(() => ++writes);
  const space = workspace();
  const hermes = await host(space);
  const { url } = (await hermes.call('proxy_start', { target })).data;
  await (await fetch(`${url}/orders`, { method: 'POST', body: 'tea' })).text();
  const [{ id }] = (await hermes.call('traces_list')).data.traces;
  expect((await hermes.call('replay', { id })).directive.message).toContain('POST /orders');
  expect(writes).toBe(1);
  expect(await hermes.call('replay', { id }, true)).toMatchObject({ ok: true });
  await space.run(['proxy', 'settings', 'allow_local_replay', 'true']);
  expect(await hermes.call('replay', { id })).toMatchObject({ directive: null, ok: true });
  expect(writes).toBe(3);
  await hermes.call('chaos_add', { fault: 'status' });
  expect(Object.fromEntries((await hermes.act('seen')).events)).toMatchObject({
    'tool.completed': { tool: 'onceover_chaos_add', ok: true },
    'trace.captured': { id, method: 'POST', path: '/orders', status: 200 },
    'replay.completed': { replayedFrom: id, newStatus: 200 },
    'chaos.rule_added': { fault: 'status' },
  });
  expect(await hermes.slash('simulate')).toContain('went well');
});

test('three hosts share one lease, and the next speaker sees the saved answer', async () => {
  const space = workspace();
  const { folder } = await install(space);
  const [first, ...others] = await Promise.all(
    ['a', 'b', 'c'].map((name) => host(space, { folder, settings: { instance_name: name } })),
  );
  expect(await first.slash('here')).toContain('now the speaker');
  for (const other of others) expect(await other.slash('here')).toContain('stands by');
  await others[0].call('lease_report', { id: 'q1', task: 'shop', kind: 'question', text: 'Which port?' });
  for (const platform of ['telegram', ''])
    expect(await first.slash('answer q1 80', platform)).toContain('hermes onceover lease answer');
  expect(await first.slash("answer q1 it's 8080")).toContain('saved');
  await first.kill();
  await eventually(async () => expect(await others[1].slash('status')).toMatch(/Speaker: [bc]/));
  for (const other of others) {
    expect((await other.hook('pre_llm_call')).context).toMatch(/Which port\?.*it's 8080/);
    expect(await other.slash('leave')).toContain('has left');
  }
});

test('"hermes onceover" is the CLI, with its options and its exit code', async () => {
  const space = workspace();
  for (const [words, code, text] of [
    [['--help'], 0, 'Usage: onceover'],
    [['validate', 'missing.yaml', '--json'], 2, 'missing.yaml'],
  ]) {
    const hermes = await host(space);
    void hermes.act('terminal', { words });
    expect((await hermes.ended)[0]).toBe(code);
    expect(hermes.printed.join('\n')).toContain(text);
  }
});

test("the skills' calls fit the tools' schemas, and their cases are valid", async () => {
  const space = workspace();
  const { folder } = await install(space);
  const { tools } = JSON.parse(readFileSync(join(folder, 'catalogue.json'), 'utf8'));
  const ajv = new Ajv();
  const checks = new Map(tools.map(({ name, parameters }) => [name, ajv.compile(parameters)]));
  const skills = Object.values((await (await host(space, { folder })).act('seen')).skills).join('\n');
  const calls = [...skills.matchAll(/`(onceover_\w+) ?(.*?)`/g)];
  expect(calls.length).toBeGreaterThan(10);
  for (const [whole, name, args] of calls) expect(checks.get(name)?.(JSON.parse(args)), whole).toBe(true);
  const cases = [...skills.matchAll(/```yaml\n([^]*?)```/g)].map(([, text], index) => {
    space.write(`${index}.yaml`, text);
    return `${index}.yaml`;
  });
  expect(await space.json(['validate', ...cases])).toMatchObject({ valid: true });
});

test('installs again over itself, writes a copy with no local path, and refuses a folder of other files', async () => {
  const space = workspace();
  await install(space);
  expect(existsSync(join((await install(space)).folder, 'launcher.json'))).toBe(true);
  const { folder } = await space.json(['hermes', 'install', '--out', 'portable']);
  expect(readdirSync(folder)).toContain('plugin.yaml');
  expect(readdirSync(folder)).not.toContain('launcher.json');
  space.write('README.md', 'mine');
  expect((await space.json(['hermes', 'install', '--out', '.'])).error.message).toContain('other files');
  expect(readFileSync(join(space.cwd, 'README.md'), 'utf8')).toBe('mine');
});
