import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, freePort, workspace } from './cli.js';
import { git } from './shop.js';

const SAMPLES = fileURLToPath(new URL('../../../../shared/crashlab-cases/', import.meta.url));
const sample = (name) => join(SAMPLES, `${name}.json`);

function withServer() {
  const space = workspace();
  cpSync(new URL('fixtures/crashlab-server.py', import.meta.url), join(space.cwd, 'server.py'));
  return space;
}

const verdictsOf = ({ scenarios, control }) => [...scenarios, control].map(({ verdict }) => verdict).join(' ');

test('every sample loads', async () => {
  const names = readdirSync(SAMPLES).filter((name) => name.endsWith('.json') && !name.includes('bindings'));
  const { code, cases } = await workspace().json(['validate', ...names.map((name) => join(SAMPLES, name))]);
  expect(cases.map(({ error }) => error)).toEqual(Array(9).fill(undefined));
  expect(code).toBe(0);
});

test.each([
  ['checkout-recovery', 'PASS FAIL FAIL PASS'],
  ['checkout-recovery-fixed', 'PASS PASS PASS PASS'],
  ['checkout-local', 'FAIL PASS'],
  ['checkout-local-fixed', 'PASS PASS'],
])('%s gives %s', async (name, verdicts) => {
  const run = await withServer().json(['run', sample(name)]);
  expect(verdictsOf(run), run.reason).toBe(verdicts);
  for (const { findings } of run.scenarios.filter(({ verdict }) => verdict === 'FAIL'))
    expect(findings.map(({ message }) => message).join()).toMatch(/Expected 1 row in `orders`.*, found 2/);
});

test.each([
  [{ record_fields: { item: 'Another widget' } }, '`orders.item` to be "Another widget"'],
  [{ request_fields: { item: 'intent_key' } }, 'for each distinct request'],
])('the control is held to %j', async (change, message) => {
  const { json, write } = withServer();
  const theirs = JSON.parse(readFileSync(sample('checkout-local-fixed'), 'utf8'));
  Object.assign(theirs.control.state, change);
  write('case.json', JSON.stringify(theirs));
  const { control } = await json(['run', 'case.json']);
  expect(control).toMatchObject({ verdict: 'FAIL', findings: [{ message: expect.stringContaining(message) }] });
});

test('a rewritten case gives the same verdicts from another folder', async () => {
  const { json } = withServer();
  await json(['import', sample('checkout-recovery'), '--out', 'cases/ours.yaml']);
  expect(verdictsOf(await json(['run', 'cases/ours.yaml']))).toBe('PASS FAIL FAIL PASS');
  expect((await json(['import', sample('checkout-local'), '--out', 'cases/ours.yaml'])).error.code).toBe('unwritable');
});

test.each([
  ['1', 'FAIL PASS'],
  ['0', 'PASS PASS'],
])('the contention contract, with BUGGY=%s, gives %s', async (BUGGY, verdicts) => {
  const { cwd, json, write } = withServer();
  const PORT = await freePort();
  for (const folder of ['contracts', 'data']) mkdirSync(join(cwd, folder));
  write('contracts/inventory.json', readFileSync(sample('inventory-contention'), 'utf8').replace('8795', PORT));
  const env = { ...process.env, BUGGY, PORT, CRASHLAB_DB: `data/inventory-${PORT}.db` };
  const server = spawn('python3', ['server.py'], { cwd, env, stdio: 'ignore' });
  onTestFinished(() => void server.kill());
  await eventually(() => fetch(`http://127.0.0.1:${PORT}`));
  const run = await json(['run', 'contracts/inventory.json']);
  expect(verdictsOf(run), JSON.stringify(run)).toBe(verdicts);
});

test.each(['flaskr-create', 'flaskr-lost-response'])('the template %s reports its instructions', async (name) => {
  const { setup_required: reason } = JSON.parse(readFileSync(sample(name), 'utf8'));
  expect(await workspace().json(['run', sample(name)])).toMatchObject({ code: 2, verdict: 'ERROR', reason });
});

test("the Kist bundle's digests check out, and its bindings are CrashLab's", async () => {
  const { cwd, json, write } = withServer();
  git(cwd, 'init', '-q');
  const example = await json([
    'experiment',
    'import',
    sample('kist-regression'),
    '--bindings',
    sample('kist-bindings.example'),
  ]);
  expect(example.error.message).toContain('/path/to/disposable-checkout is not a folder');

  write('bindings.json', JSON.stringify({ project_path: cwd, app_python: process.execPath }));
  expect(await json(['experiment', 'import', sample('kist-regression'), '--bindings', 'bindings.json'])).toMatchObject({
    status: 'PREPARED',
    plan: { folder: cwd, commands: [{ argv: [process.execPath, 'server/app.py'] }] },
  });
  write('edited.json', readFileSync(sample('kist-regression'), 'utf8').replace('24000', '24001'));
  const edited = await json(['experiment', 'import', 'edited.json', '--bindings', 'bindings.json']);
  expect(edited.error.message).toContain('behavior: was edited');
});
