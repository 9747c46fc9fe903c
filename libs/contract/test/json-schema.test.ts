import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { caseJsonSchema, parseCase } from '../src/index.js';

const examples = new URL('../../../apps/examples/cases/', import.meta.url);
const accepts = new Ajv({ strict: false }).compile(await caseJsonSchema());
const base = { app: { start: 'node app.js' }, state: { sqlite: 'app.db' }, journey: [{ goto: '/' }] };

it.each(readdirSync(examples, { recursive: true }).filter((name) => name.endsWith('.yaml')))('accepts %s', (name) => {
  expect(accepts(parse(readFileSync(new URL(name, examples), 'utf8'))), JSON.stringify(accepts.errors)).toBe(true);
});

it.each([
  { app: { start: ['node', 'app.js'], port: '3000', env: { WORKERS: 1 } } },
  { app: { url: 'http://127.0.0.1:3000', reset: '/reset' } },
  { journey: [{ reload: null }, { request: { method: 'post', path: '/' }, capture: { id: 'order.id' } }] },
  { faults: 'after_commit', timeout: '2s' },
])('accepts %j, as the loader does', (change) => {
  expect(() => parseCase({ ...base, ...change })).not.toThrow();
  expect(accepts({ ...base, ...change })).toBe(true);
});

it.each([
  { jurney: [] },
  { app: { strat: 'node app.js' } },
  { journey: [{ clik: 'a' }] },
  { journey: [{ fill: { selector: 'a' } }] },
  { faults: ['after_comit'] },
  { timeout: 5 },
])('rejects %j, as the loader does', (change) => {
  expect(() => parseCase({ ...base, ...change })).toThrow();
  expect(accepts({ ...base, ...change })).toBe(false);
});
