import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { workspace } from './cli.js';
import { REPAIRS, shop, writeShop } from './shop.js';

const PREPARE = { case: 'case.yaml', intent: 'A retry saves one order' };

async function connect({ cwd, home, temporary }, onQuestion = undefined, mode = 'legacy') {
  const capabilities = onQuestion ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
  if (onQuestion) client.setRequestHandler('elicitation/create', ({ params }) => onQuestion(params.message));
  const args = [fileURLToPath(new URL('../bin/onceover.js', import.meta.url)), 'mcp'];
  const env = { PATH: process.env.PATH, ONCEOVER_HOME: home, TMPDIR: temporary };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content } = await client.callTool({ name: `onceover_${name}`, arguments: input });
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
