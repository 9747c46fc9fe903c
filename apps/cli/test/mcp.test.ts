import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, workspace } from './cli.js';
import { CASE, REPAIRS, shop, writeShop } from './shop.js';

const PREPARE = { case: 'case.yaml', intent: 'A retry saves one order' };

async function connect({ cwd, home, temporary }, onQuestion = undefined, mode = 'legacy') {
  const capabilities = onQuestion ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
  if (onQuestion) client.setRequestHandler('elicitation/create', ({ params }) => onQuestion(params.message));
  const args = [fileURLToPath(new URL('../bin/onceover.js', import.meta.url)), 'mcp'];
  const env = { PATH: process.env.PATH, ONCEOVER_HOME: home, TMPDIR: temporary };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  onTestFinished(() => client.close());
  async function call(name, input = {}, options = undefined) {
    const { isError, content } = await client.callTool({ name: `onceover_${name}`, arguments: input }, options);
    return { isError, ...JSON.parse(content[0].text) };
  }
  return { client, call };
}

test('lists tools with their hints, and names a wrong argument', async () => {
  const { client, call } = await connect(workspace());
  const { tools } = await client.listTools();
  expect(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]))).toMatchObject({
    onceover_traces_list: true,
    onceover_experiment_status: true,
    onceover_experiment_run: false,
    onceover_proxy_clear: false,
  });
  const schema = await call('schema');
  expect([schema.cut, Object.keys(schema.data.properties)]).toEqual([undefined, expect.arrayContaining(['journey'])]);
  expect(await call('experiment_list', { limit: 0 })).toMatchObject({
    isError: true,
    error: { message: 'limit: expected a whole number from 1.' },
  });
  expect((await call('lease_answer', { question: 'q', text: 'yes' })).error.code).toBe('not_found');
});

test.each(['legacy', 'auto'])('asks the user before each run, with %s negotiation', async (mode) => {
  const space = shop();
  const yes = { action: 'accept', content: { approve: true } };
  const answers = [{ action: 'decline' }, { action: 'accept', content: { approve: false } }, yes, yes];
  const asked = [];
  const { call } = await connect(space, (message) => answers[asked.push(message) - 1], mode);
  const { id } = (await call('experiment_prepare', PREPARE)).data;
  expect((await call('experiment_run', { id })).error.code).toBe('declined');
  expect((await call('experiment_run', { id })).error.code).toBe('declined');
  expect((await call('experiment_run', { id })).data).toMatchObject({ status: 'REPRODUCED', runs: 1 });
  writeShop(space.cwd, REPAIRS.durable);
  expect((await call('experiment_run', { id })).data.status).toBe('VERIFIED');
  expect(asked).toEqual(Array(4).fill(expect.stringContaining('node dist/checkout.js')));
});

const agree = () => ({ action: 'accept', content: { approve: true } });

test.each(['legacy', 'auto'])('sends the progress of a run, with %s negotiation', async (mode) => {
  const { call } = await connect(shop(), agree, mode);
  const steps = [];
  await call('run', { case: 'case.yaml' }, { onprogress: (step) => steps.push(step) });
  const ours = steps.filter(({ message }) => message.startsWith('case: '));
  expect(ours.slice(0, 2)).toMatchObject([
    { progress: 1, message: 'case: learning from clean runs' },
    { progress: 2, message: expect.stringMatching(/after_commit FAIL \(1 of 2\)$/) },
  ]);
});

test.each(['legacy', 'auto'])('a cancelled run leaves nothing behind, with %s negotiation', async (mode) => {
  const space = shop();
  const mark = join(space.temporary, '..', 'started');
  const setup = JSON.stringify([['sh', '-c', 'echo $$ > "$0"; exec sleep 600', mark]]);
  space.write(
    'case.yaml',
    CASE.replace('app:\n', () => `app:\n  setup: ${setup}\n`),
  );
  const { call } = await connect(space, agree, mode);
  const { id } = (await call('experiment_prepare', PREPARE)).data;
  const stopping = new AbortController();
  const calling = call('experiment_run', { id }, { signal: stopping.signal });
  await eventually(() => expect(readFileSync(mark, 'utf8')).toMatch(/\d\n/));
  stopping.abort();
  await expect(calling).rejects.toThrow();
  await eventually(() => expect(readdirSync(space.temporary)).toEqual([]));
  await eventually(() => expect(() => process.kill(Number(readFileSync(mark, 'utf8')), 0)).toThrow());
  expect((await call('experiment_status', { id })).data).toMatchObject({ status: 'PREPARED', runs: 0 });
});

test('where the client cannot ask, runs a plan once for each approval at the terminal', async () => {
  const space = shop();
  const { call } = await connect(space);
  const { id, plan } = (await call('experiment_prepare', PREPARE)).data;
  expect((await space.json(['approve', plan.digest, '--yes'])).error.code).toBe('not_found');
  expect((await call('experiment_run', { id })).next).toContain(`onceover approve ${plan.digest}`);
  const unattended = await space.run(['approve', plan.digest]);
  expect(unattended).toMatchObject({ code: 2, stderr: expect.stringContaining('node dist/checkout.js') });
  expect((await call('experiment_run', { id })).error.code).toBe('approval_required');
  expect((await space.run(['approve', plan.digest, '--yes'])).code).toBe(0);
  expect((await call('experiment_run', { id })).data).toMatchObject({ status: 'REPRODUCED', runs: 1 });
  expect((await call('experiment_run', { id })).error.code).toBe('approval_required');
});
