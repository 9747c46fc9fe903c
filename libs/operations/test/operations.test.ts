import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SaxesParser } from 'saxes';
import * as v from 'valibot';
import { afterAll, expect, it, vi } from 'vitest';
import { writeJunit } from '../src/formats/junit.js';
import { describeParameters, invoke, OPERATIONS } from '../src/index.js';

const cwd = mkdtempSync(join(tmpdir(), 'operations-'));
const examples = fileURLToPath(new URL('../../../apps/examples/cases', import.meta.url));
const broken = join(examples, 'checkout-api-broken.yaml');
vi.stubEnv('ONCEOVER_HOME', join(cwd, 'home'));
afterAll(() => rmSync(cwd, { recursive: true }));

async function call(name, input, caller = 'person') {
  const context = { caller, cwd, examples, signal: new AbortController().signal, emit() {} };
  const output = await invoke(OPERATIONS[name], input, context);
  v.assert(OPERATIONS[name].output, output);
  return output;
}

function folderOf(name, files) {
  mkdirSync(join(cwd, name));
  for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, name, file), content);
  return name;
}

it('describes every parameter', () => {
  const parameters = Object.values(OPERATIONS).flatMap(describeParameters);
  expect(parameters).toContainEqual(expect.objectContaining({ name: 'limit', type: 'number', required: false }));
  expect(parameters.filter(({ description }) => !description)).toEqual([]);
});

it.each(['model', 'page'])('does not let a %s run a case', (caller) =>
  expect(call('run', { cases: [broken] }, caller)).rejects.toMatchObject({ code: 'forbidden' }),
);

it.each([
  [{ cases: [] }, /name a case file/],
  [{ cases: [broken], shard: '3/2' }, /such as 2\/4/],
  [{ cases: [broken], faults: ['after_comit'] }, /Did you mean "after_commit"/],
  [{ cases: [broken], faults: [] }, /at least one/],
  [{ cases: [folderOf('empty', {})] }, /No case in/],
])('refuses the input %#', (input, mend) => expect(call('run', input)).rejects.toThrow(mend));

it('finds the cases of a folder, broken ones too, and nothing else', async () => {
  const good = readFileSync(broken, 'utf8');
  const folder = folderOf('mixed', {
    'good.YML': good,
    'typo.yaml': good.replace('journey', 'jurney'),
    'wide.yaml': Buffer.from(`\uFEFF${good}`, 'utf16le'),
    'cut.json': '{ "journey": [',
    'compose.yaml': 'services:\n  app:\n    state: up\n',
    'schema.json': JSON.stringify(await call('schema', {})),
  });
  const { cases } = await call('validate', { cases: [folder] });
  expect(Object.fromEntries(cases.map(({ file, valid }) => [basename(file), valid]))).toEqual({
    'cut.json': false,
    'good.YML': true,
    'typo.yaml': false,
    'wide.yaml': true,
  });
  expect((await call('list', { folder })).cases).toHaveLength(4);
});

it('deals each case to exactly one shard', async () => {
  const folder = folderOf('shards', Object.fromEntries([...'abc'].map((name) => [`${name}.yaml`, 'journey:'])));
  const names = async (shard) => (await call('run', { cases: [folder], shard })).runs.map(({ name }) => name);
  expect([await names('1/2'), await names('2/2'), await names('4/4')]).toEqual([['a', 'c'], ['b'], []]);
});

it('writes well-formed JUnit, whatever text a run holds', async () => {
  const run = await call('run', { cases: [broken], faults: ['before_delivery', 'after_commit'] });
  const hostile = '</testcase>]]>&"\n\0\x1b\uD800\uFFFF😀';
  run.scenarios[1].findings[0].message = hostile;
  const file = join(cwd, 'new', 'junit.xml');
  await writeJunit(file, [{ ...run, name: hostile }, await call('run', { cases: ['none.yaml'] })]);

  const tags = [];
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => tags.push(tag));
  parser.write(readFileSync(file, 'utf8')).close();
  const named = (wanted) => tags.filter(({ name }) => name === wanted).map(({ attributes }) => attributes);
  expect(named('testsuite')).toMatchObject([
    { tests: '3', failures: '1', errors: '0' },
    { tests: '1', failures: '0', errors: '1' },
  ]);
  expect(named('failure')[0].message).toBe(`</testcase>]]>&"\n${'\uFFFD'.repeat(4)}😀`);
  await expect(writeJunit(cwd, [run])).rejects.toMatchObject({ code: 'unwritable' });
});
