import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import { BrowserPool, runCase } from '../src/index.js';

export const THREE = ['before_delivery', 'after_commit', 'restart_after_commit'];
export const FIXTURE_APP = fileURLToPath(new URL('fixture-app.js', import.meta.url));
export const ORDERS = 'CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, key TEXT, item TEXT);';
export const ALWAYS_ADDS = 'send(201, add())';
export const KNOWN = "const known = get('SELECT id FROM orders WHERE key = ?', key);";
export const IDEMPOTENT = `${KNOWN} send(201, known ?? add())`;
export const BUY = { request: { path: '/orders', headers: { 'Idempotency-Key': '{intent}' }, json: { item: 'tea' } } };

export const browsers = new BrowserPool();
afterAll(() => browsers.close());

export function fixtureCase({ handler = IDEMPOTENT, schema = '', page = '', app = {}, env = {}, ...rest }) {
  return {
    app: {
      start: [process.execPath, FIXTURE_APP],
      env: { DB: '{data}/app.db', SCHEMA: ORDERS + schema, HANDLER: handler, PAGE: page, ...env },
      ...app,
    },
    state: [{ sqlite: '{data}/app.db' }],
    journey: [BUY],
    faults: THREE,
    ...rest,
  };
}

export const runFixture = (options) => runCase(fixtureCase(options), { browsers });

export const verdicts = (result) => [...result.scenarios, result.control].map(({ verdict }) => verdict).join(' ');

export const kinds = (result, fault) =>
  result.scenarios.find((s) => s.fault === fault).findings.map(({ kind }) => kind);
