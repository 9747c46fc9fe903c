import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest, loadCase } from '@onceover/contract';
import { gatherEvidence } from '@onceover/runner';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { Experiments, RunHistory } from '../src/index.js';
import { folder, repository } from './repository.js';

const input = {
  name: 'shop',
  app: { start: 'node server.js' },
  state: { sqlite: '{data}/shop.db' },
  journey: [{ request: { path: '/orders', json: {} } }],
};

/** Real evidence, gathered once and then told again as the evidence of each test's own project. */
const evidence = {};
beforeAll(async () => {
  for (const variant of ['broken', 'repaired']) {
    const file = new URL(`../../../apps/examples/cases/checkout-api-${variant}.yaml`, import.meta.url);
    evidence[variant] = await gatherEvidence(await loadCase(fileURLToPath(file)), { faults: ['after_commit'] });
  }
});

async function prepared() {
  const project = repository();
  const history = await RunHistory.open(folder());
  onTestFinished(() => history.close());
  const experiments = new Experiments(history);
  const proposal = { source: { input, folder: project.root }, project: project.root, intent: 'Once' };
  const { id } = await experiments.prepare(proposal);
  let runs = 0;
  const run = (variant, edit = (text) => text) =>
    experiments.run(id, async () => ({ ...JSON.parse(edit(JSON.stringify(evidence[variant]))), id: `run-${++runs}` }));
  const status = async () => (await experiments.status(id)).status;
  const execute = (statement) => history.store.exec(statement);
  return { ...project, history, experiments, proposal, id, run, status, execute };
}

async function verified() {
  const experiment = await prepared();
  await experiment.run('broken');
  experiment.write('server.js', 'repaired');
  expect((await experiment.run('repaired')).status).toBe('VERIFIED');
  return experiment;
}

test('a pass proves nothing on a source that has also failed', async () => {
  const { run, write } = await prepared();
  expect((await run('repaired')).status).toBe('PASS_WITHOUT_REPAIR_PROOF');
  await run('broken');
  expect((await run('repaired')).status).toBe('PASS_WITHOUT_REPAIR_PROOF');
  write('server.js', 'another try');
  await run('broken');
  expect((await run('repaired')).status).toBe('PASS_WITHOUT_REPAIR_PROOF');
  write('server.js', 'a third');
  expect((await run('repaired')).status).toBe('VERIFIED');
});

test('evidence is stale after an edit, and fits again when that is undone', async () => {
  const { write, status } = await verified();
  write('server.js', 'later');
  expect(await status()).toBe('STALE');
  write('server.js', 'repaired');
  expect(await status()).toBe('VERIFIED');
});

test.each([
  ['an emptied column', (text) => text.replaceAll('"item":"tea"', '"item":""'), 'FAIL'],
  ['a dropped column', (text) => text.replaceAll('"item":"tea",', ''), 'FAIL'],
  [
    'a smaller debit',
    (text) => text.replaceAll('"cents":9500', '"cents":9900').replaceAll('"cents":9000', '"cents":9800'),
    'FAIL',
  ],
  ['a new column', (text) => text.replaceAll('"item":"tea"', '"item":"tea","channel":"web"'), 'VERIFIED'],
])('holds a repair with %s to what the failing app saved', async (_, edit, status) => {
  const { run, write, history } = await prepared();
  await run('broken');
  write('server.js', 'repaired');
  expect((await run('repaired', edit)).status).toBe(status);
  expect((await history.find()).result.verdict).toBe('PASS');
});

test('a pass proves nothing if the fault that failed was not played', async () => {
  const { run, write } = await prepared();
  await run('broken', (text) => text.replace('"fault":"after_commit"', '"fault":"gateway_error"'));
  write('server.js', 'repaired');
  expect(await run('repaired')).toMatchObject({
    status: 'PASS_WITHOUT_REPAIR_PROOF',
    reason: expect.stringContaining('gateway_error'),
  });
});

test.each([
  `UPDATE experiments SET frozen = replace(frozen, 'server.js', 'other.js')`,
  `UPDATE experiments SET frozen = '{'`,
  `UPDATE experiments SET runs = 1`,
  `UPDATE trials SET source = replace(source, 'false', 'true') WHERE number = 2`,
  `UPDATE runs SET result = replace(result, 'FAIL', 'PASS')`,
  `UPDATE runs SET evidence = replace(evidence, 'tea', 'ale') WHERE id = 'run-1'`,
  `DELETE FROM trials WHERE number = 1`,
  `DELETE FROM runs WHERE id = 'run-2'`,
])('is UNAVAILABLE, and will not run, after %s', async (statement) => {
  const { execute, status, run } = await verified();
  execute(statement);
  expect(await status()).toBe('UNAVAILABLE');
  await expect(run('repaired')).rejects.toMatchObject({ code: 'unavailable' });
});

/** Rewrites the first run as an earlier release would have stored it. */
function age({ history: { store } }, change) {
  const run = store.prepare("SELECT * FROM runs WHERE id = 'run-1'").get();
  const old = change({ result: { ...JSON.parse(run.result), rules: 0 }, evidence: JSON.parse(run.evidence) });
  const texts = { result: JSON.stringify(old.result), evidence: JSON.stringify(old.evidence) };
  const trial = store.prepare('SELECT * FROM trials WHERE number = 1').get();
  store.prepare("UPDATE runs SET result = :result, evidence = :evidence WHERE id = 'run-1'").run(texts);
  store.prepare('UPDATE trials SET seal = ? WHERE number = 1').run(digest({ ...trial, ...texts, seal: undefined }));
}

test("judges a failure that older rules found by today's rules", async () => {
  const experiment = await verified();
  age(experiment, (run) => run);
  expect(await experiment.status()).toBe('VERIFIED');
  age(experiment, ({ result }) => ({ result, evidence: evidence.repaired }));
  expect(await experiment.status()).toBe('PASS_WITHOUT_REPAIR_PROOF');
});

test('keeps a run whose evidence it cannot judge readable, and runs again', async () => {
  const experiment = await prepared();
  await experiment.run('broken');
  age(experiment, (run) => ({ ...run, evidence: { ...run.evidence, version: 0 } }));
  expect(await experiment.experiments.past(experiment.id)).toMatchObject({ status: 'STALE', result: { rules: 0 } });
  expect((await experiment.run('broken')).status).toBe('REPRODUCED');
});

test('keeps its history when the project is gone', async () => {
  const { root, status, experiments, id } = await verified();
  rmSync(root, { recursive: true });
  expect(await status()).toBe('UNAVAILABLE');
  expect((await experiments.past(id)).status).toBe('VERIFIED');
});

test('records a bounded diff with no secret in it', async () => {
  const { write, commit, run } = await prepared();
  write('.env', 'A=1');
  commit();
  write('.env', 'A=sesame-one');
  write('server.js', `const password = "sesame-two";\n${'// filler\n'.repeat(20_000)}`);
  write('new.js', '');
  const { source } = (await run('broken')).run.trial;
  expect(source).toMatchObject({ truncated: true, untracked: ['new.js'], diff: expect.stringContaining('+// filler') });
  expect(source.diff.length).toBeLessThan(66_000);
  expect(source.diff).not.toContain('sesame');
});

test('names a watched experiment for its own paths, until it is VERIFIED', async () => {
  const { experiments, id, write, at } = await verified();
  const named = async (path) =>
    (await experiments.list({ limit: 5, watched: true, touching: [path] })).map((e) => e.id);
  await experiments.watch(id, true);
  expect(await named(at('server.js'))).toEqual([]);
  write('server.js', 'later');
  expect([await named(at('server.js')), await named(at('../other.js'))]).toEqual([[id], []]);
  await experiments.watch(id, false);
  expect(await named(at('server.js'))).toEqual([]);
});

test('refuses what could prove nothing', async () => {
  const { experiments, proposal, root, write } = await prepared();
  const refusal = (change, store = experiments) => store.prepare({ ...proposal, ...change }).catch(({ code }) => code);
  const withCase = (change) => ({ source: { input: { ...input, ...change }, folder: root } });
  write('.gitignore', 'ignored');
  write('ignored/server.js', '');
  expect(await refusal({ intent: ' ' })).toBe('bad_input');
  expect(await refusal({ project: repository().root })).toBe('outside_project');
  expect(await refusal({ project: join(root, 'ignored') })).toBe('no_source');
  expect(await refusal(withCase({ app: { url: 'http://127.0.0.1:1' } }))).toBe('not_started');
  expect(await refusal(withCase({ setup_required: 'Clone it.' }))).toBe('setup_required');
  const inside = await RunHistory.open(join(root, '.onceover'));
  expect(await refusal({}, new Experiments(inside))).toBe('home_in_project');
  await inside.close();
});
