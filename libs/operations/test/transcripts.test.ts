import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as v from 'valibot';
import { afterAll, expect, it } from 'vitest';
import { HermesStore } from '../../transcript/test/hermes-store.js';
import { invoke, OPERATIONS } from '../src/index.js';

const store = new HermesStore(mkdtempSync(join(tmpdir(), 'transcripts-')));
afterAll(() => {
  store.database.close();
  rmSync(store.home, { recursive: true });
});
store.say(store.session('s'), 'user', 'Log in with password=hunter2hunter2');
const long = store.use('s', 'terminal', { command: 'x' }, { output: 'x'.repeat(30_000), exit_code: 0 });

async function call(name, input, caller) {
  const context = { caller, cwd: store.home, examples: '', signal: new AbortController().signal, emit() {} };
  return v.parse(OPERATIONS[name].output, await invoke(OPERATIONS[name], { hermesHome: '.', ...input }, context));
}

it.each([
  ['transcript.list', {}],
  ['transcript.show', { session: 's' }],
  ['transcript.output', { session: 's', row: 1 }],
  ['transcript.search', { text: 'log in' }],
])('%s masks secrets for all but the person at the terminal', async (name, input) => {
  expect(JSON.stringify(await call(name, input, 'person'))).toContain('hunter2');
  for (const caller of ['model', 'page'])
    expect(JSON.stringify(await call(name, input, caller))).toContain('password=[secret:');
});

it('gives a model long output in pieces, and nothing that never ends', async () => {
  const input = { session: 's', row: long };
  expect(await call('transcript.output', input, 'model')).toMatchObject({ chars: 30_000, nextOffset: 20_000 });
  expect((await call('transcript.output', { ...input, offset: 20_000 }, 'model')).text).toHaveLength(10_000);
  await expect(call('transcript.show', { session: 's', follow: true }, 'model')).rejects.toThrow('Poll with since');
});
