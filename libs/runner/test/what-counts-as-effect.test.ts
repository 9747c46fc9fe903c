import { parseCase } from '@onceover/contract';
import { expect, test } from 'vitest';
import { gatherEvidence } from '../src/index.js';
import { browsers, BUY, fixtureCase, IDEMPOTENT, KNOWN, runFixture } from './fixtures.js';

const ACCOUNT =
  "CREATE TABLE IF NOT EXISTS account (id PRIMARY KEY, credits, notes, seen); INSERT OR IGNORE INTO account VALUES (1, 100000, '', NULL);";
const EXTRA = 'CREATE TABLE IF NOT EXISTS extra (a, b);';
const andOnce = (sql) => `run(${JSON.stringify(sql)}); ${IDEMPOTENT}`;
const afterCommit = async (options) =>
  (await runFixture({ schema: ACCOUNT + EXTRA, faults: 'after_commit', ...options })).verdict;

test.for([
  [
    'a debit of a balance that reads also lower',
    {
      app: { ready: '/read' },
      handler: `if (req.method === 'GET') return send(200, run('UPDATE account SET credits = credits - 1')); ${andOnce('UPDATE account SET credits = credits - 500')}`,
    },
  ],
  [
    'a debit whose size varies',
    { handler: andOnce('UPDATE account SET credits = credits - 1 - abs(random() % 9000)') },
  ],
  ['an appended text that varies', { handler: andOnce('UPDATE account SET notes = notes || hex(randomblob(4))') }],
  [
    "an outbox row that names another host's path",
    { handler: andOnce("INSERT INTO extra VALUES ('POST', 'http://warehouse.example/orders')") },
  ],
  [
    'a duration that the user adds',
    {
      schema: 'CREATE TABLE IF NOT EXISTS task AS SELECT 0 AS duration;',
      handler: andOnce('UPDATE task SET duration = duration + 30'),
      journey: [{ request: { ...BUY.request, json: { item: 'tea', minutes: 30 } } }],
    },
  ],
  [
    'a cart that is kept only in the session',
    {
      schema: "CREATE TABLE IF NOT EXISTS sessions AS SELECT '' AS data, 1 AS expire_at;",
      handler: `run("UPDATE sessions SET data = data || 'tea;'"); send(200, {})`,
    },
  ],
  [
    'a row beside the one that ignore: names',
    { handler: andOnce('UPDATE account SET credits = credits - 5'), ignore: 'account/2' },
  ],
  ['an error inside a 200', { handler: `${KNOWN} known || add(); send(200, { ok: !known })` }],
])('%s is caught', async ([, options]) => {
  expect(await afterCommit(options)).toBe('FAIL');
});

test.for([
  [
    'a sign-in inside the journey',
    {
      handler: `if (req.url === '/login') return send(200, run('INSERT INTO extra VALUES (random(), 1)')); ${IDEMPOTENT}`,
      journey: [{ request: { path: '/login', json: { code: 7 } } }, BUY],
    },
  ],
  [
    'a time that the app measures',
    {
      schema: 'CREATE TABLE IF NOT EXISTS stats AS SELECT 0 AS avg_lead_time;',
      handler: andOnce('UPDATE stats SET avg_lead_time = avg_lead_time + 5'),
    },
  ],
  [
    'a flash message in a stored session',
    {
      schema: "CREATE TABLE IF NOT EXISTS sessions AS SELECT '' AS data, 1 AS expire_at;",
      handler: andOnce("UPDATE sessions SET data = data || 'saved;'"),
    },
  ],
  [
    'a row that ignore: names by its key',
    { handler: andOnce('UPDATE account SET credits = credits - 5'), ignore: 'account/1' },
  ],
  [
    'a conflict that the case expects',
    { handler: `${KNOWN} send(known ? 409 : 201, known ?? add())`, expect: { status: [201, 409] } },
  ],
  [
    "a page's heartbeat",
    {
      handler: `if (req.url === '/ping') return send(200, run('UPDATE account SET seen = ?', Date.now())); ${IDEMPOTENT}`,
      page: `<button>Buy</button><script>const headers = { 'Idempotency-Key': crypto.randomUUID() }; setInterval(() => fetch('/ping', { method: 'POST' }), 100);
      document.querySelector('button').onclick = () => fetch('/orders', { method: 'POST', headers }).then(() => document.body.append('Saved'))</script>`,
      journey: [{ goto: '/' }, { pause: '150ms' }, { click: 'button' }, { see: 'Saved' }],
    },
  ],
])('%s is no false alarm', async ([, options]) => {
  expect(await afterCommit(options)).toBe('PASS');
});

test('a restart that signs the user out proves nothing', async () => {
  const { scenarios } = await runFixture({
    handler: `if (req.url === '/login') return send(200, memory.set('user', 1)); if (!memory.size) return send(401, {}); ${IDEMPOTENT}`,
    before: [{ request: { method: 'POST', path: '/login' } }],
  });
  expect(scenarios[2]).toMatchObject({ verdict: 'INVALID', reason: expect.stringContaining('signed the user out') });
});

test('a typed password, a settings row and a one-time code are masked under any name', async () => {
  const testCase = fixtureCase({
    schema: 'CREATE TABLE IF NOT EXISTS settings (key, value, otp);',
    handler: `run("INSERT INTO settings VALUES ('smtp_password', 'planted' || '-setting', 73914682)"); send(201, add())`,
    page: `<form method="post" action="/orders"><input id="f" name="item" type="password"><button>Go</button></form>`,
    journey: [{ goto: '/' }, { fill: { selector: '#f', value: 'planted-typed' } }, { click: 'button' }],
    faults: 'silent_resend',
  });
  const evidence = await gatherEvidence(parseCase(testCase), { browsers });
  expect(evidence.scenarios[0].pass.delta.map(({ table }) => table)).toEqual(['orders', 'settings']);
  expect(JSON.stringify(evidence)).not.toMatch(/planted-|73914682/);
});

test('a slow journey whose effect is waited for gets a verdict', async () => {
  expect(await afterCommit({ settle: '50ms', timeout: '300ms', journey: [{ pause: '200ms' }, BUY] })).toBe('PASS');
});

test("a double submit does not press the control that took the first one's place", async () => {
  const { verdict } = await runFixture({
    handler: 'send(201, add())',
    page: `<button id="buy">Buy</button><script>const post = () => fetch('/orders', { method: 'POST' });
      buy.onclick = () => { buy.outerHTML = '<button onclick="post()">Buy another</button>'; post().then(() => document.body.append('Saved')) }</script>`,
    journey: [{ goto: '/' }, { click: '#buy' }, { see: 'Saved' }],
    faults: 'double_submit',
  });
  expect(verdict).toBe('PASS');
});

test('the digits of an escape in a path are not taken for an id', async () => {
  const journey = ['/my%20first%20list', '/lists%2F1042'].map((path) => ({ request: { path, json: { item: 'tea' } } }));
  const { scenarios } = await runFixture({ handler: 'send(201, add())', journey, faults: 'before_delivery' });
  expect(scenarios.map(({ write }) => write.label)).toEqual(['POST /my%20first%20list', 'POST /*']);
});
