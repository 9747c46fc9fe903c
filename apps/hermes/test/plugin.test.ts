import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, example, workspace } from '../../cli/test/cli.js';
import { CASE, REPAIRS, shop, writeShop } from '../../cli/test/shop.js';
import { host, install, isRunning } from './host.js';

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
  [['sh', '-c', 'echo broken build >&2; exit 3'], /exit 3. broken build/],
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
  const service = createServer((_, response) => response.end(String(++writes))).listen(0, '127.0.0.1');
  await once(service, 'listening');
  onTestFinished(() => void service.close());
  const space = workspace();
  const hermes = await host(space);
  const { url } = (await hermes.call('proxy_start', { target: `http://127.0.0.1:${service.address().port}` })).data;
  await (await fetch(`${url}/orders`, { method: 'POST', body: 'tea' })).text();
  const [{ id }] = (await hermes.call('traces_list')).data.traces;
  expect((await hermes.call('replay', { id })).directive.message).toContain('POST /orders');
  expect(writes).toBe(1);
  expect(await hermes.call('replay', { id }, true)).toMatchObject({ ok: true });
  await space.run(['proxy', 'settings', 'allow_local_replay', 'true']);
  expect(await hermes.call('replay', { id })).toMatchObject({ directive: null, ok: true });
  expect(writes).toBe(3);
  await hermes.call('chaos_add', { fault: 'status' });
  expect((await hermes.act('seen')).events).toEqual(
    expect.arrayContaining(['tool.completed', 'replay.completed', 'chaos.rule_added']),
  );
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
