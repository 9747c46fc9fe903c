import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { caseAsYaml, describeStep, loadCase, loadCaseSource, readCrashLabBundle } from '../src/index.js';

const click = (selector) => ({ action: 'click', selector });
const fill = { action: 'fill', selector: '#note', value: 'gift' };
const see = (text) => ({ action: 'wait_for_text', text });
const [goto, lost, reload, restart] = ['goto', 'wait_for_fault', 'reload', 'restart_app'].map((action) => ({ action }));
const state = { mode: 'sqlite', db: '{DATA_DIR}/shop.db', expect: 1 };
const theirs = {
  id: 'shop',
  app: {
    start: { command: '{PYTHON} app.py --port {PORT}', python: '/opt/py', cwd: '{APP_DIR}', env: { H: '{HOME}' } },
  },
  journey: [goto, click('#buy'), lost, click('#buy'), see('Done')],
  fault: { route: '**/order', mode: 'suppress_after_upstream' },
  state,
};

function saved(content, name = 'case.json') {
  const folder = mkdtempSync(join(tmpdir(), 'crashlab-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  return join(folder, name);
}
const load = (change) => loadCase(saved({ ...theirs, ...change }));
const told = (steps = []) => steps.map(describeStep).join(', ').replaceAll('"', '');

test.each([
  [
    [goto, click('#in'), goto, fill, click('#buy'), lost, reload, see('Done')],
    'goto /, click #in',
    'goto /, fill #note, click #buy, see Done',
    'reload',
  ],
  [
    [goto, click('#new'), see('Form'), fill, click('#buy'), lost, click('#ok'), click('#buy')],
    'goto /, click #new, see Form',
    'fill #note, click #buy',
    'click #ok, click #buy',
  ],
  [
    [goto, click('#buy'), see('Failed'), click('#retry'), see('Done')],
    '',
    'goto /, click #buy, see Done',
    'see Failed, click #retry',
  ],
  [
    [goto, click('#buy'), lost, click('#retry'), see('Done'), click('#list')],
    '',
    'goto /, click #buy, see Done, click #list',
    'click #retry',
  ],
  [[goto, click('#buy'), lost, see('Checking'), see('Done')], '', 'goto /, click #buy, see Done', ''],
])('parts a scripted journey into sign-in, happy path and retry: %#', async (journey, ...parts) => {
  const ours = await load({ journey });
  expect([ours.before, ours.journey, ours.retry].map(told)).toEqual(parts);
});

test('translates the launch and the faults', async () => {
  expect(await load({})).toMatchObject({
    name: 'shop',
    app: {
      start: ['/opt/py', 'app.py', '--port', '{port}'],
      cwd: '.',
      env: { H: '{data}/home' },
      ready_timeout: 30_000,
    },
    state: [{ sqlite: '{data}/shop.db' }],
    faults: ['after_commit'],
  });
  expect((await load({ journey: [goto, click('#a'), lost, restart, reload] })).faults).toEqual([
    'restart_after_commit',
  ]);
  expect((await load({ fault: { route: '**', mode: 'prevent_before_delivery' } })).faults).toEqual(['before_delivery']);
  expect((await load({ fault: undefined })).faults).toEqual([]);
});

test('translates a read-back recovery', async () => {
  const reconcile = { mode: 'reconcile', route: '**/orders/find?*', initial_field: 'key', query_parameter: 'k' };
  const ours = await load({ recovery: { ...reconcile, response_id_path: 'order.id', record_id_field: 'id' } });
  expect(ours.expect).toMatchObject({
    read_back: { path: '/orders/find', field: 'key', parameter: 'k' },
    rows: [{ table: 'orders', count: 1, from_reply: { id: 'order.id' } }],
  });
});

test('resets before the control, and checks its own scope', async () => {
  const withControl = (scope) =>
    load({
      app: { ...theirs.app, reset_url: '/reset' },
      control: { journey: [click('#buy')], state: { ...state, expect: 2, ...scope } },
    });
  const shared = await withControl({ request_fields: { key: 'k' } });
  expect(told(shared.control)).toBe('request POST /reset, click #buy');
  expect(shared.expect.rows).toEqual([
    { table: 'orders', count: 1, control_count: 2, control_from_request: { key: 'k' } },
  ]);
  expect((await withControl({ where: 'id > 1', record_fields: { note: 'gift' } })).expect.rows).toEqual([
    { table: 'orders', count: 1 },
    { table: 'orders', where: 'id > 1', control_count: 2, control_fields: { note: 'gift' } },
  ]);
});

test('a rewritten case means the same', async () => {
  const file = saved({ ...theirs, control: { journey: [fill], state: { ...state, record_fields: { note: '007' } } } });
  const rewritten = await loadCase(saved(await caseAsYaml(await loadCaseSource(file)), 'case.yaml'));
  expect(await loadCase(file)).toEqual({ ...rewritten, file, folder: join(file, '..') });
});

test.each([
  [{ journey: [goto, { action: 'hover' }] }, /case\.json:\d+: journey\[1\]\.action: "hover"/],
  [{ state: { mode: 'sqlite', expect: 1 } }, /state: needs db/],
  [{ recovery: { retries: 2 } }, /recovery\.retries/],
  [{ fault: { ...theirs.fault, method: 'GET' } }, /faults writes/],
  [{ state: { ...state, record_fields: { id: 2 ** 60 } } }, /record_fields\.id: .*lose digits/],
])('names the problem in their own terms: %#', async (change, message) => {
  await expect(load(change)).rejects.toThrow(message);
});

test('checks a bundle as Python spelled it', async () => {
  const behavior = String.raw`{"fault":{"mode":"suppress_after_upstream","route":"**"},"id":"caf\u00e9","journey":[{"action":"click","selector":"\ud83c\udf75"}],"state":{"db":"{PROJECT}/a.db","expect":1,"mode":"sqlite","record_fields":{"price":5.0}}}`;
  const launch = '{"start":{"command":["{PYTHON}"],"cwd":"{PROJECT}","python":"{APP_PYTHON}"}}';
  const sha = (text) => createHash('sha256').update(text).digest('hex');
  const text = `{"format":"crashlab-regression.v1","intent":"Once","behavior":${behavior.replace('\\u00e9', 'é')},"launch":${launch},
    "behavior_sha256":"${sha(behavior)}","launch_sha256":"${sha(launch)}"}`;
  const bundle = await readCrashLabBundle(text, 'bundle.json');
  expect(bundle.bind('/shop', process.execPath).input).toMatchObject({
    app: { start: [process.execPath] },
    state: [{ sqlite: 'a.db' }],
  });
  expect(() => bundle.bind('/shop', 'python')).toThrow('whole path');
  await expect(readCrashLabBundle(text.replace('5.0', '5'), 'bundle.json')).rejects.toThrow('behavior: was edited');
  expect((await loadCase(saved(text))).setup_required).toContain('experiment import');
});

test('takes numbers in quotes, and names the line of a slip in the JSON', async () => {
  expect((await load({ state: { ...state, expect: '1' } })).expect).toEqual((await load({})).expect);
  const text = JSON.stringify(theirs, null, 2).replace('"expect": 1', '"expect": 1,');
  await expect(loadCase(saved(text))).rejects.toThrow(/case\.json:\d+: JSON allows no comma/);
});
