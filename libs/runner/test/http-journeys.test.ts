import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parseCase } from '@onceover/contract';
import { expect, onTestFinished, test } from 'vitest';
import { listeningHost, reservePort } from '../src/host/ports.js';
import { pollUntil } from '../src/host/wait.js';
import { gatherEvidence, runCase } from '../src/index.js';
import { isHostAllowed } from '../src/session/hosts.js';
import {
  ALWAYS_ADDS,
  BUY,
  FIXTURE_APP,
  fixtureCase,
  IDEMPOTENT,
  kinds,
  KNOWN,
  ORDERS,
  runFixture,
  THREE,
  verdicts,
} from './fixtures.js';

const ALL_PASS = 'PASS PASS PASS PASS';
const REPEATS = 'PASS FAIL FAIL PASS';
const FLAG = 'CREATE TABLE IF NOT EXISTS flags (id PRIMARY KEY, state); INSERT OR IGNORE INTO flags VALUES (1, 0);';

test.for([
  ['a 500', 'send(500, {})', 'retry_failed'],
  ['a bare conflict', 'send(409, {})', 'retry_failed'],
  ['a hang', 'undefined', 'retry_failed'],
  ['a cut connection', 'req.socket.destroy()', 'retry_failed'],
  ['a reply with no id', 'send(200, { ok: true })', 'wrong_record'],
  ['a reply with another id', 'send(200, { id: 99 })', 'wrong_record'],
])('a retry that ends in %s fails, though there is one row', async ([, onRetry, kind]) => {
  const result = await runFixture({ handler: `${KNOWN} known ? ${onRetry} : send(201, add())`, timeout: '1s' });
  expect(verdicts(result)).toBe(REPEATS);
  expect(kinds(result, 'after_commit')).toEqual([kind]);
});

test('the control rejects deduplication by content, unless the case says that repeats are the same', async () => {
  const handler = "send(201, get('SELECT id FROM orders WHERE item = ?', body.item) ?? add())";
  expect((await runFixture({ handler })).control.findings).toMatchObject([{ kind: 'intent_swallowed' }]);
  expect(verdicts(await runFixture({ handler, repeat: 'same' }))).toBe(ALL_PASS);
});

test('a toggle undoes itself, and a PUT of the wanted value does not', async () => {
  const toggle = await runFixture({
    schema: FLAG,
    handler: "run('UPDATE flags SET state = 1 - state'); send(200, {})",
  });
  expect(kinds(toggle, 'after_commit')).toEqual(['undone']);
  const journey = [{ request: { method: 'PUT', path: '/flag' } }];
  expect(
    verdicts(await runFixture({ schema: FLAG, handler: "run('UPDATE flags SET state = 1'); send(200, {})", journey })),
  ).toBe(ALL_PASS);
});

test('a DELETE whose retry finds nothing has succeeded', async () => {
  const result = await runFixture({
    handler: "req.method === 'POST' ? send(201, add()) : send(run('DELETE FROM orders').changes ? 200 : 404, {})",
    before: [BUY],
    journey: [{ request: { method: 'DELETE', path: '/orders/1' } }],
  });
  expect(verdicts(result)).toBe(ALL_PASS);
});

test('a duplicate that lands after the reply is caught', async () => {
  expect(verdicts(await runFixture({ handler: 'send(202, {}); await sleep(200); add()' }))).toBe(REPEATS);
});

test('each write is faulted in turn, with cookies and captured values', async () => {
  const result = await runFixture({
    schema: 'CREATE TABLE IF NOT EXISTS payments (order_id, cents);',
    handler: `
      if (req.url === '/form') return send(200, '<input name="csrf" value="a&amp;b">');
      if (req.url === '/login') return send(body.csrf === 'a&b' ? 303 : 403, '', { Location: '/', 'Set-Cookie': 'who=ada' });
      if (req.headers.cookie !== 'who=ada') return send(401, {});
      if (req.url === '/orders') { ${IDEMPOTENT}; return }
      if (req.url !== '/orders/' + body.order + '/pay' || typeof body.order !== 'number') return send(404, {});
      run('INSERT INTO payments VALUES (?, 500)', body.order); send(200, {})`,
    before: [
      { request: { path: '/form', capture: { csrf: { input: 'csrf' } } } },
      { request: { path: '/login', form: { csrf: '{csrf}' } } },
    ],
    journey: [
      { ...BUY, capture: { order: 'id' } },
      { request: { path: '/orders/{order}/pay', json: { order: '{order}' } } },
    ],
  });
  expect(verdicts(result)).toBe('PASS PASS PASS PASS FAIL FAIL PASS');
  expect(result.scenarios[4].write).toEqual({ number: 2, label: 'POST /orders/*/pay' });
});

test('explicit expectations add to the learned ones', async () => {
  const holds = {
    rows: {
      table: 'orders',
      where: "item = 'tea'",
      count: 1,
      control_count: 2,
      fields: { item: 'tea' },
      from_request: { item: 'item' },
      from_reply: { id: 'id' },
    },
    sql: { query: 'SELECT count(DISTINCT key) FROM orders', equals: 1 },
    identity_headers: 'Idempotency-Key',
    status: 201,
  };
  expect(verdicts(await runFixture({ expect: holds }))).toBe(ALL_PASS);
  const rows = {
    table: 'orders',
    count: 2,
    control_count: 3,
    fields: { item: 5 },
    from_request: { key: 'item' },
    from_reply: { item: 'id' },
  };
  const result = await runFixture({
    expect: { rows, sql: { query: 'SELECT 1', equals: '1' }, identity_headers: 'X-Key', status: 200 },
  });
  expect(kinds(result, 'before_delivery')).toEqual(Array(7).fill('expectation'));
  expect(result.control.verdict).toBe('FAIL');
});

test('ignore: leaves a table out, and says so', async () => {
  const options = {
    schema: 'CREATE TABLE IF NOT EXISTS metrics (name);',
    handler: `run("INSERT INTO metrics VALUES ('sale')"); ${IDEMPOTENT}`,
  };
  expect(verdicts(await runFixture(options))).toBe(REPEATS);
  const result = await runFixture({ ...options, ignore: 'metrics' });
  expect([verdicts(result), result.ignored]).toEqual([
    ALL_PASS,
    expect.arrayContaining([{ what: 'metrics', why: 'listed in ignore:' }]),
  ]);
});

test('an app that is already running, seen over HTTP', async () => {
  const { port, release } = await reservePort();
  const HANDLER = `
    if (req.url === '/reset') return send(200, run('DELETE FROM orders'));
    if (req.url === '/state') return send(200, { orders: db.prepare('SELECT * FROM orders').all() });
    ${ALWAYS_ADDS}`;
  const app = spawn(process.execPath, [FIXTURE_APP], {
    env: { DB: ':memory:', PORT: `${port}`, SCHEMA: ORDERS, HANDLER },
  });
  onTestFinished(async () => void (app.kill(), await once(app, 'exit'), release()));
  await pollUntil(async () => Boolean(await listeningHost(port)), 20_000);
  for (const reset of ['/reset', undefined]) {
    const result = await runCase({
      app: { url: `http://127.0.0.1:${port}`, reset },
      state: { http: '/state' },
      journey: [BUY],
      faults: THREE,
    });
    expect(verdicts(result)).toBe('PASS FAIL PASS');
    expect(result).toMatchObject({ notApplicable: [{ fault: 'restart_after_commit' }], stores: [{ trustsApp: true }] });
  }
});

test('the app gets only allowed variables, and no secret reaches the evidence', async () => {
  process.env.ONCEOVER_TEST_PLAIN = 'from-the-shell';
  process.env.ONCEOVER_TEST_PASSED = 'planted-variable';
  const evidence = await gatherEvidence(
    parseCase(
      fixtureCase({
        env: { SIGNING_SECRET: 'planted-signing', PASSED: '{env.ONCEOVER_TEST_PASSED}' },
        handler: `
          console.log(JSON.stringify(process.env.SIGNING_SECRET), process.env.PASSED, process.env.ONCEOVER_TEST_PLAIN);
          body.item = body.password;
          send(201, { ...add(), access_token: 'planted' + '-reply' }, { 'Set-Cookie': 'sid=planted' + '-cookie' })`,
        journey: [
          {
            request: {
              path: '/orders?api_key=planted-query',
              headers: { Authorization: 'Bearer planted-bearer' },
              json: { password: 'planted-password' },
            },
          },
        ],
      }),
    ),
  );
  expect(evidence.scenarios[1].pass.delta[0].added).toHaveLength(2);
  expect(evidence.log[0]).toMatch(/secret:.*secret:.* undefined$/);
  expect(JSON.stringify(evidence)).not.toMatch(/planted-/);
});

test('only loopback and allowed hosts may be reached', () => {
  const allows = (host, port = 443) =>
    isHostAllowed(['cdn.example', '*.fonts.example', 'api.example:8443'], host, port);
  expect(['localhost', '127.0.0.1', 'cdn.example', 'a.fonts.example'].filter((host) => !allows(host))).toEqual([]);
  expect(['example', 'cdn.example.test', 'badfonts.example', 'api.example'].filter((host) => allows(host))).toEqual([]);
  expect(allows('api.example', 8443)).toBe(true);
});
