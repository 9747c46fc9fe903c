// Each sample was written by the release whose format it is named after. Never make one again: add the next.
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadCase } from '@onceover/contract';
import { Contract } from '@onceover/drift';
import { judge } from '@onceover/scorer';
import Sqlite from 'better-sqlite3';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { SAMPLES, unpackSample } from '../kills/samples.js';
import { Workspace } from '../kills/workspace.js';

let space;
beforeEach(() => void (space = new Workspace()));
afterEach(() => space.close());

function rowsOf(file, sql) {
  const database = new Sqlite(file);
  const rows = database.prepare(sql).all();
  database.close();
  return rows;
}

it.each([
  ['runs-1', ['FAIL']],
  ['runs-2', ['FAIL', 'PASS']],
])('reads every run of %s, and judges its evidence as before', async (sample, verdicts) => {
  const rows = rowsOf(unpackSample(sample, space.home), 'SELECT * FROM runs ORDER BY position');
  expect((await space.call('list')).runs.map(({ verdict }) => verdict).reverse()).toEqual(verdicts);
  for (const { id, verdict, result, evidence } of rows) {
    const report = await space.call('report', { id, evidence: true, markdown: join(space.out, 'run.md') });
    expect(report).toMatchObject({ ...JSON.parse(result), evidence: JSON.parse(evidence) });
    expect(judge(report.evidence).scenarios.map((one) => one.verdict)).toEqual([verdict, verdict]);
  }
});

it('reads the experiment of runs-2, with its seals unbroken, and exports the sample bundle', async () => {
  const [{ id }] = rowsOf(unpackSample('runs-2', space.home), 'SELECT id FROM experiments');
  const reports = [
    await space.call('experiment.report', { id, run: 1 }),
    await space.call('experiment.report', { id }),
  ];
  expect(reports.map(({ run }) => run.status)).toEqual(['REPRODUCED', 'VERIFIED']);
  const { file } = await space.call('experiment.export', { id });
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(
    JSON.parse(readFileSync(join(SAMPLES, 'bundle-1.json'), 'utf8')),
  );
});

it.each(['traces-1', 'traces-3', 'traces-4'])('reads the traces, contract, rule and setting of %s', async (sample) => {
  const file = unpackSample(sample, space.home);
  const rows = rowsOf(
    file,
    'SELECT traces.id, response_text FROM traces JOIN details ON details.id = detail ORDER BY 1',
  );
  expect((await space.call('traces.list')).total).toBe(4);
  const traces = [];
  for (const { id } of rows) traces.push(await space.call('traces.show', { id }));
  expect(traces.map(({ response }) => response.body.text)).toEqual(rows.map((row) => row.response_text));
  expect(traces.map(({ status, request }) => `${status} ${request.body.text}`)).toEqual([
    ...Array(3).fill('201 {"item":"thé"}'),
    '429 x',
  ]);
  expect((await space.call('drift')).routes).toMatchObject([{ route: '/orders', samples: 3, accepted: true }]);
  const changed = {
    method: 'POST',
    path: '/orders',
    status: 201,
    reply: { mediaType: 'application/json', json: { id: '4' } },
  };
  expect(new Contract(rowsOf(file, 'SELECT saved FROM contracts')[0].saved).observe(changed)).toMatchObject([
    { kind: 'type_mismatch' },
  ]);
  expect((await space.call('chaos.list')).rules).toMatchObject([{ id: traces[3].chaosRule, status: 429, hits: 1 }]);
  expect(await space.call('proxy.settings')).toMatchObject({ max_body_chars: 4096 });
});

it('reads contract-2, with a shape for each choice of fields', () => {
  const contract = new Contract(readFileSync(join(SAMPLES, 'contract-2.json'), 'utf8'));
  const reply = { mediaType: 'application/json', json: { id: 9 } };
  const kindsAt = (path) => contract.observe({ method: 'GET', path, status: 200, reply }).map(({ kind }) => kind);
  expect(kindsAt('/me?fields=id')).toEqual([]);
  expect(kindsAt('/me?fields=name')).toContain('missing_required_field');
  expect(readdirSync(SAMPLES)).toContain(`contract-${JSON.parse(contract.save()).format}.json`);
});

it('reads the record of lease-1, and goes on from it', async () => {
  unpackSample('lease-1', space.home);
  expect(await space.call('lease.context')).toMatchObject({
    pending: [{ text: 'Which région?' }],
    answers: [{ text: 'yes', question: { text: 'Ship it?' } }],
    updates: [{ text: 'Tests pass' }],
  });
  await space.call('lease.answer', { question: 'q2', text: 'North' });
  expect((await space.call('lease.context')).pending).toEqual([]);
  expect((await space.call('lease.audit')).tamperedAt).toBeNull();
});

it('reads the sample case and the sample bundle as the same journey', async () => {
  const { journey, faults } = await loadCase(join(SAMPLES, 'case-1.yaml'));
  expect(journey).toMatchObject([
    { kind: 'request', operand: { method: 'POST', path: '/orders', json: { item: 'thé' } } },
  ]);
  const { id } = await space.call('experiment.import', { bundle: join(SAMPLES, 'bundle-1.json') });
  const [{ frozen }] = rowsOf(join(space.home, 'runs.db'), `SELECT frozen FROM experiments WHERE id = '${id}'`);
  expect(JSON.parse(frozen).input).toMatchObject({ faults, journey: [{ request: { json: journey[0].operand.json } }] });
});

const STORES = [
  ['runs', ['list'], ['run', 'api.yaml']],
  ['traces', ['traces', 'list'], ['proxy', 'clear']],
  ['lease', ['lease', 'status'], ['lease', 'run', '--name', 'ada']],
];

it.each(STORES)('has a sample of the present format of %s.db', async (store, args) => {
  await space.call(args.join('.'));
  const [{ user_version: format }] = rowsOf(join(space.home, `${store}.db`), 'PRAGMA user_version');
  expect(readdirSync(SAMPLES)).toContain(`${store}-${format}.db.gz`);
});

it.each(STORES)('refuses a newer %s.db untouched, also with the log of a killed writer', async (store, ...commands) => {
  const newer = new Sqlite(unpackSample(`${store}-1`, space.out));
  newer.pragma('user_version = 99');
  const files = [`${store}.db`, `${store}.db-wal`];
  const bytes = () =>
    files.map((name) => join(space.home, name)).map((file) => existsSync(file) && readFileSync(file, 'hex'));
  const refuses = async (args) => {
    const [before, command] = [bytes(), space.start(args)];
    expect(await command.ended).toBe(2);
    expect(command.log()).toMatch(/format 99.*Upgrade Onceover/);
    expect(bytes()).toEqual(before);
  };
  for (const name of files) copyFileSync(join(space.out, name), join(space.home, name));
  await refuses(commands[0]);

  newer.close();
  for (const name of readdirSync(space.home)) rmSync(join(space.home, name), { recursive: true });
  copyFileSync(join(space.out, files[0]), join(space.home, files[0]));
  await refuses(commands[1]);
});
