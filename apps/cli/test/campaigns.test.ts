import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, exampleText, freePort, workspace } from './cli.js';
import { shop } from './shop.js';

const manifest = (...cases) => JSON.stringify({ schema_version: 1, id: 'nightly', cases });
const targets = (target) => JSON.stringify({ schema_version: 1, target_sets: { local: { cases: { case: target } } } });

test('repeats each case, counts the verdicts, and stores every run', async () => {
  const { json, run, write, cwd } = shop();
  write('good.yaml', `${exampleText('checkout-api-repaired')}\nfaults: [after_commit]\n`);
  write('nightly.yaml', 'cases:\n  - { contract: case.yaml, repetitions: 2 }\n  - contract: good.yaml\n');
  write('typo.json', manifest({ contract: 'case.yaml', repetition: 2 }));
  expect((await json(['campaign', 'list'])).campaigns).toEqual([
    { file: 'nightly.yaml', id: 'nightly', cases: ['case', 'good'] },
    { file: 'typo.json', error: expect.stringContaining('Did you mean "repetitions"') },
  ]);
  expect((await run(['campaign', 'validate', 'nightly.yaml', '--repetitions', '5'])).stdout).toMatch(
    /case × 5\n +start +node dist[^]*good × 5[^]*10 runs/,
  );
  const summary = await json(['campaign', 'run', 'nightly.yaml', '--junit', 'out.xml']);
  expect(summary).toMatchObject({
    code: 1,
    verdict: 'FAIL',
    counts: { PASS: 1, FAIL: 2, INVALID: 0, ERROR: 0 },
    cases: [
      { id: 'case', reasons: expect.arrayContaining([expect.stringContaining('orders')]) },
      { id: 'good', verdict: 'PASS', reasons: [] },
    ],
  });
  expect((await json(['report', summary.cases[0].runs[1].id])).verdict).toBe('FAIL');
  expect(readFileSync(join(cwd, 'out.xml'), 'utf8').match(/<testsuite /g)).toHaveLength(3);
});

test('runs on a target set, one campaign at a time', async () => {
  const { json, start, write, cwd } = shop();
  const PORT = await freePort();
  const env = { ...process.env, PORT, DB: 'live.db' };
  const app = spawn(process.execPath, ['dist/checkout.js'], { cwd, env, stdio: 'ignore' });
  onTestFinished(() => void app.kill());
  const url = `http://127.0.0.1:${PORT}`;
  await eventually(() => fetch(url));
  write('m.json', manifest({ id: 'case', engine: 'legacy_browser', contract: 'case.yaml' }));
  write('t.json', targets({ base_url: url, workspace: cwd, db: 'live.db', disposable: true, allow_reset: true }));
  expect((await json(['campaign', 'list', '--targets', 't.json'])).targetSets).toEqual(['local']);
  const args = ['campaign', 'run', 'm.json', '--targets', 't.json', '--target-set', 'local'];
  expect(await json(args)).toMatchObject({ verdict: 'FAIL', counts: { FAIL: 1 } });

  const long = start([...args, '--repetitions', '100']);
  await eventually(() => expect(long.output.stderr).toContain('learning'));
  expect((await json(args)).error.code).toBe('busy');
});

test.each([
  [[], /cases: is empty/],
  [[{ contract: 'gone.yaml' }], /gone.yaml: no such file/],
  [[{ contract: 'a.yaml' }, { contract: 'a.yaml' }], /two cases with one id/],
  [[{ contract: 'a.yaml', repetitions: 101 }], /repetitions: expected a whole number from 1 to 100/],
  [[{ contract: 'a.yaml', base_url: 'http://127.0.0.1:1' }], /reads its state under \{data\}/],
])('refuses the cases %j before anything runs', async (cases, message) => {
  const { json, write, home } = workspace();
  write('a.yaml', exampleText('checkout-api-broken'));
  write('m.json', manifest(...cases));
  expect(await json(['campaign', 'run', 'm.json'])).toMatchObject({
    code: 2,
    error: { message: expect.stringMatching(message) },
  });
  expect(existsSync(home)).toBe(false);
});

test.each([
  [{ disposable: false }, 'local', /disposable: must be true/],
  [{ workspace: '.' }, 'local', /absolute path/],
  [{ db: '../other.db' }, 'local', /inside its workspace/],
  [{}, 'local', /there is no database/],
  [{}, 'locl', /Did you mean "local"/],
])('refuses the target %j in set %s', async (change, set, message) => {
  const { json, write, cwd } = workspace();
  write('case.yaml', exampleText('checkout-api-broken'));
  write('m.json', manifest({ contract: 'case.yaml' }));
  const target = { base_url: 'http://127.0.0.1:1', workspace: cwd, db: 'x.db', disposable: true, allow_reset: true };
  write('t.json', targets({ ...target, ...change }));
  const { error } = await json(['campaign', 'validate', 'm.json', '--targets', 't.json', '--target-set', set]);
  expect(error.message).toMatch(message);
});
