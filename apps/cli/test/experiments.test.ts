import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, eventually, freePort, workspace } from './cli.js';
import { CASE, experimentIn, git, installDependencies, REPAIRS, shop, writeShop } from './shop.js';

test(
  'rejects three false repairs, verifies a real one, and earns that again from its bundle',
  { timeout: 240_000 },
  async () => {
    const space = shop();
    const { id, run, status } = await experimentIn(space);
    space.write('case.yaml', 'no longer a case');
    expect(await run()).toMatchObject({ code: 1, id, status: 'REPRODUCED' });

    writeShop(space.cwd, REPAIRS.inMemory);
    expect(await status()).toBe('STALE');
    expect(await run()).toMatchObject({
      status: 'REPRODUCED',
      reason: 'The case still fails under restart_after_commit.',
    });
    writeShop(space.cwd, REPAIRS.byContent);
    expect(await run()).toMatchObject({
      code: 1,
      status: 'FAIL',
      result: { control: { findings: [{ kind: 'intent_swallowed' }] } },
    });
    writeShop(space.cwd, REPAIRS.forFree);
    expect(await run()).toMatchObject({ code: 1, status: 'FAIL', reason: expect.stringContaining('`wallet.cents`') });
    writeShop(space.cwd, REPAIRS.durable);
    expect(await run()).toMatchObject({ code: 0, status: 'VERIFIED' });
    git(space.cwd, 'commit', '-qam', 'Keep receipts');
    expect(await status()).toBe('VERIFIED');

    const [html, markdown] = ['report.html', 'report.md'].map((name) => join(space.temporary, name));
    const report = await space.json(['experiment', 'report', id, '--html', html, '--markdown', markdown]);
    expect(report.run).toMatchObject({ number: 5, failure: { number: 1 } });
    expect(report.run.accounts.map(({ restart }) => restart !== null)).toEqual([false, true]);
    expect(readFileSync(html, 'utf8')).toMatch(/"diff":.*\\n\+.*repaired/);
    expect(readFileSync(markdown, 'utf8')).toContain('| after_commit on POST /orders | FAIL | PASS |');
    const first = await space.run(['experiment', 'report', id, '--run', '1']);
    expect(first.stdout).toMatch(/now: VERIFIED[^]*Run 1 of 5.*: REPRODUCED[^]*After restart +absent/);

    const { file } = await space.json(['experiment', 'export', id]);
    expect(readFileSync(file, 'utf8')).not.toMatch(new RegExp(`${space.cwd}|VERIFIED`));
    const fresh = workspace();
    git(fresh.cwd, 'clone', '-q', space.cwd, '.');
    git(fresh.cwd, 'checkout', '-q', 'HEAD~1');
    installDependencies(fresh.cwd);
    const imported = await experimentIn(fresh, ['import', file]);
    expect((await imported.run()).status).toBe('REPRODUCED');
    git(fresh.cwd, 'checkout', '-q', '-');
    expect((await imported.run()).status).toBe('VERIFIED');
  },
);

/** A case whose set-up leaves a mark, and then waits for a file, both outside the project. */
function waitingShop() {
  const space = shop();
  const [started, go] = ['started', 'go'].map((name) => join(space.temporary, '..', name));
  const setup = ['sh', '-c', `touch "$0"; until [ -e "$1" ]; do sleep 0.05; done`, started, go];
  space.write('case.yaml', CASE.replace('app:\n', `app:\n  setup: ${JSON.stringify([setup])}\n`));
  return { ...space, hasStarted: () => existsSync(started), release: () => space.write('../go', '') };
}

test('runs nothing without approval, and says how to approve', async () => {
  const space = waitingShop();
  const { id, plan, status } = await experimentIn(space);
  const unattended = await space.run(['experiment', 'run', id]);
  expect(unattended.code).toBe(2);
  expect(unattended.stderr).toMatch(new RegExp(`start +node dist/checkout.js[^]*--approve ${plan.digest}`));
  const other = await experimentIn(space);
  expect(await space.json(['experiment', 'run', id, '--approve', other.plan.digest])).toMatchObject({
    code: 2,
    error: { code: 'approval_mismatch' },
    plan,
  });
  expect(space.hasStarted()).toBe(false);
  expect(await status()).toBe('PREPARED');
});

test.each([
  ['y', 'REPRODUCED'],
  ['', 'PREPARED'],
])('asks at a terminal, where the answer "%s" leaves it %s', async (answer, outcome) => {
  const space = shop();
  const { id, status } = await experimentIn(space);
  // Node cannot open a terminal, so its pipes are made to say that they are one.
  const asTerminal = 'data:text/javascript,process.stdin.isTTY = process.stderr.isTTY = true';
  const child = spawn(process.execPath, ['--import', asTerminal, BIN, 'experiment', 'run', id], {
    env: { ...process.env, ONCEOVER_HOME: space.home },
  });
  onTestFinished(() => void child.kill());
  let screen = '';
  child.stderr.on('data', (text) => (screen += text));
  await eventually(() => expect(screen).toMatch(/node dist\/checkout\.js[^]*\[y\/N\]/));
  child.stdin.write(`${answer}\r`);
  await once(child, 'exit');
  expect(await status()).toBe(outcome);
});

test('refuses an overlapping run, and a killed one leaves neither lock nor record', async () => {
  const space = waitingShop();
  const { id, approved, run } = await experimentIn(space);
  const first = space.start(approved);
  await eventually(() => expect(space.hasStarted()).toBe(true));
  expect(await run()).toMatchObject({ code: 2, error: { code: 'busy' } });
  first.child.kill('SIGKILL');
  await first.ended;
  expect(await space.json(['experiment', 'status', id])).toMatchObject({ status: 'PREPARED', runs: 0 });
  space.release();
  expect(await run()).toMatchObject({ status: 'REPRODUCED', runs: 1 });
});

test('a stalled run cannot record its verdict once another has taken over, and can if none has', async () => {
  const space = waitingShop();
  const [overtaken, alone] = [await experimentIn(space), await experimentIn(space)];
  const stalled = [];
  for (const { approved } of [alone, overtaken]) {
    const running = space.start([...approved, '--json']);
    await eventually(() => expect(space.hasStarted()).toBe(true));
    running.child.kill('SIGSTOP');
    onTestFinished(() => void running.child.kill('SIGCONT'));
    rmSync(join(space.temporary, '..', 'started'));
    stalled.push(running);
  }
  space.release();
  await eventually(async () => expect(await overtaken.run()).toMatchObject({ status: 'REPRODUCED', runs: 1 }));
  for (const { child } of stalled) child.kill('SIGCONT');
  const outputs = await Promise.all(stalled.map(async ({ ended }) => JSON.parse((await ended).stdout)));
  expect(outputs).toMatchObject([{ runs: 1 }, { error: { code: 'superseded' } }]);
  expect(await space.json(['experiment', 'status', overtaken.id])).toMatchObject({ status: 'REPRODUCED', runs: 1 });
});

test('an edit during a run gives STALE even when it is undone, and that run is no failure to build on', async () => {
  const space = waitingShop();
  const { run, status } = await experimentIn(space);
  const running = run();
  await eventually(() => expect(space.hasStarted()).toBe(true));
  space.write('package.json', '{}');
  space.write('package.json', '{"type":"module"}');
  space.release();
  expect(await running).toMatchObject({ code: 1, status: 'STALE', reason: expect.stringContaining('package.json') });
  expect(await status()).toBe('STALE');
  writeShop(space.cwd, REPAIRS.durable);
  expect(await run()).toMatchObject({ code: 0, status: 'PASS_WITHOUT_REPAIR_PROOF' });
});

test('compares revisions and folders, and leaves the repository as it was', async () => {
  const space = shop();
  const broken = shop();
  writeShop(space.cwd, REPAIRS.durable);
  git(space.cwd, 'commit', '-qam', 'Keep receipts');
  space.write('notes.txt', 'not committed');
  const snapshot = () => [
    readFileSync(join(space.cwd, '.git/index')),
    readdirSync(join(space.cwd, '.git')),
    readdirSync(space.cwd),
  ];
  const before = snapshot();
  const compare = (...args) => space.json(['compare', 'case.yaml', '--faults', 'after_commit', ...args]);

  expect(await compare('--broken', 'HEAD~1')).toMatchObject({
    code: 0,
    status: 'VERIFIED',
    broken: { verdict: 'FAIL' },
    repaired: { verdict: 'PASS' },
  });
  expect(await compare('--broken', broken.cwd, '--repaired', 'HEAD')).toMatchObject({ code: 0, status: 'VERIFIED' });
  expect(await compare('--broken', 'HEAD')).toMatchObject({ code: 1, status: 'PASS_WITHOUT_REPAIR_PROOF' });
  expect((await compare('--broken', 'HEAD~7')).error.message).toContain('no revision');
  expect((await compare('--broken', 'http://127.0.0.1:1')).error.message).toContain('{data}');
  expect(snapshot()).toEqual(before);
  expect(readdirSync(space.temporary)).toEqual([]);
});

test('compares two running apps', async () => {
  const space = shop(CASE.replace("sqlite: '{data}/shop.db'", "sqlite: 'shop-{port}.db'"));
  const urls = [];
  for (const VARIANT of ['broken', 'repaired']) {
    const PORT = await freePort();
    const env = { VARIANT, PORT, DB: `shop-${PORT}.db` };
    const app = spawn(process.execPath, ['dist/checkout.js'], { cwd: space.cwd, env });
    onTestFinished(() => void app.kill());
    urls.push(`http://127.0.0.1:${PORT}`);
    await eventually(() => fetch(urls.at(-1)));
  }
  const targets = ['--broken', urls[0], '--repaired', urls[1]];
  expect(await space.json(['compare', 'case.yaml', ...targets])).toMatchObject({ code: 0, status: 'VERIFIED' });
});

test('names the cause of bad input', async () => {
  const { json, write } = workspace();
  write('case.yaml', CASE);
  const codeOf = async (...args) => (await json(['experiment', ...args])).error?.code;
  expect(await codeOf('prepare', 'case.yaml', '--intent', 'x')).toBe('not_a_repository');
  expect(await codeOf('prepare', 'case.yaml', '--intent', 'x', '--project', 'nowhere')).toBe('no_folder');
  expect(await codeOf('status', 'feed')).toBe('unknown_experiment');
  expect(await codeOf('import', 'case.yaml')).toBe('bad_bundle');
});
