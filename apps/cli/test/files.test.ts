import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from './cli.js';
import { git } from './shop.js';

const asPowerShell = (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const tabbed = (value) => asPowerShell(JSON.stringify(value, null, '\t'));

const harWith = (response) => {
  const request = { method: 'get', url: 'http://127.0.0.1:3000/orders', headers: null, postData: null };
  return { log: { entries: [{ startedDateTime: '2026-01-02T03:04:05Z', request, response }] } };
};
const HAR = harWith({ status: '200', content: { mimeType: 'application/json', text: '{"id":"thé"}' } });

test('reads a HAR and an OpenAPI file as PowerShell writes them', async () => {
  const { json, write } = workspace();
  write('ma séance.HAR', tabbed(HAR));
  expect(await json(['traces', 'import', 'ma séance.HAR'])).toMatchObject({ imported: 1 });
  const others = Array.from({ length: 300 }, (_, index) => `  /other${index}: *read\n`).join('');
  const schema = '{ properties: { id: { type: integer } } }';
  const orders = `  /orders: &read { get: { responses: { 200: { content: { application/json: { schema: ${schema} } } } } } }\n`;
  write('l’API.yml', asPowerShell(`# The shop\nopenapi: 3.1.0\npaths:\n${orders}${others}`));
  expect((await json(['drift', 'check', '--openapi', 'l’API.yml'])).findings).toMatchObject([
    { kind: 'type_mismatch' },
  ]);
});

// It saves each field of a form in a column of that name, and so saves a repeated request twice.
const APP = `
const database = new (require(process.argv[2]))(process.env.constructor);
database.exec('CREATE TABLE IF NOT EXISTS "__proto__" (constructor, prototype, "__proto__", toString)');
require('node:http').createServer(async (request, response) => {
  const form = new URLSearchParams(await require('node:stream/consumers').text(request));
  const header = request.rawHeaders[request.rawHeaders.indexOf('prototype') + 1];
  if (request.method === 'POST')
    database.prepare('INSERT INTO "__proto__" VALUES (?, ?, ?, ?)').run(form.get('constructor'), form.get('prototype'), form.get('__proto__'), header);
  response.end('{"constructor":1}');
}).listen(process.env.PORT, '127.0.0.1');`;
const SQLITE = createRequire(import.meta.url).resolve('better-sqlite3');
const NAMES_CASE = `app:
  start: [node, app.cjs, ${JSON.stringify(SQLITE)}]
  env: { constructor: '{data}/app.db' }
state: { sqlite: '{data}/app.db' }
journey:
  - request:
      path: /
      headers: { prototype: four }
      form: { constructor: one, prototype: two, __proto__: three }
      capture: { __proto__: constructor }
expect:
  rows: { table: __proto__, fields: { constructor: one, prototype: two, __proto__: three, toString: four } }
faults: [after_commit]
`;

test('keeps names that JavaScript objects also have, from a case through its bundle to the verdict', async () => {
  const { cwd, json, write } = workspace();
  write('app.cjs', APP);
  write('mon café.yaml', asPowerShell(NAMES_CASE));
  git(cwd, 'init', '-q');
  const prepared = await json(['experiment', 'prepare', 'mon café.yaml', '--intent', 'Save once']);
  const { file, bindings } = await json(['experiment', 'export', prepared.id]);
  writeFileSync(file, tabbed(JSON.parse(readFileSync(file, 'utf8'))));
  const local = Object.keys(bindings).map((name) => [name, name === 'project' ? cwd : SQLITE]);
  write('../bind.json', tabbed(Object.fromEntries(local)));
  const { id, plan } = await json(['experiment', 'import', file, '--bindings', '../bind.json']);
  const { status, result } = await json(['experiment', 'run', id, '--approve', plan.digest]);
  expect(status).toBe('REPRODUCED');
  const { findings } = result.scenarios[0];
  expect(findings.map(({ kind }) => kind)).not.toContain('expectation');
  expect(JSON.stringify(findings)).toContain(
    '{"constructor":"one","prototype":"two","__proto__":"three","toString":"four"}',
  );
});

const ALIAS_BOMB = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`).join('');
const MERGE_BOMB = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }\n`).join('');
const READERS = {
  case: ['validate'],
  bundle: ['experiment', 'import'],
  bindings: ['experiment', 'import', 'none.json', '--bindings'],
  HAR: ['traces', 'import'],
  OpenAPI: ['drift', 'check', '--openapi'],
};

test.each([
  ['case', 'nested brackets', () => '['.repeat(2 ** 20), /64 levels deep/],
  ['case', 'nested lists', () => `${'- '.repeat(50_000)}a\nb`, /64 levels deep/],
  ['case', 'tiny values', () => `[${'a,'.repeat(500_000)}]`, /more than 200,000/],
  [
    'case',
    'one long text, aliased',
    () => `a: &a ${'x'.repeat(900_000)}\nb: [${'*a,'.repeat(150)}]`,
    /aliases are expanded/,
  ],
  ['case', 'merges of merges', () => `a0: &a0 { x: 1 }\n${MERGE_BOMB}`, /aliases are expanded/],
  ['bundle', 'nested brackets', () => '['.repeat(2 ** 21), /128 levels deep/],
  ['bindings', 'a gigabyte', () => 2 ** 30, /limit of 2 MiB/],
  ['HAR', 'a gigabyte', () => 2 ** 30, /limit of 256 MiB/],
  ['HAR', 'nested brackets', () => '['.repeat(2 ** 25), /256 levels deep/],
  ['HAR', 'tiny values', () => `[${'{},'.repeat(5_100_000)}1]`, /more than 10,000,000 values/],
  ['OpenAPI', 'nested brackets', () => `a: ${'['.repeat(2 ** 24)}`, /256 levels deep/],
  ['OpenAPI', 'aliases of aliases', () => `a0: &a0 [x]\n${ALIAS_BOMB}`, /aliases are expanded/],
])('refuses a %s file of %s within 128 MiB of heap', async (kind, _, make, message) => {
  const { cwd, run, write } = workspace();
  const content = make();
  write('input', typeof content === 'string' ? content : '');
  if (typeof content === 'number') truncateSync(join(cwd, 'input'), content);
  const { code, stdout, stderr } = await run([...READERS[kind], 'input'], { NODE_OPTIONS: '--max-old-space-size=128' });
  expect(stdout + stderr).toMatch(message);
  expect(code).toBe(2);
});
