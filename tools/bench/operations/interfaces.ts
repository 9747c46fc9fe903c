// The five ways to call an operation, behind one signature. A call that fails throws.
import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { invoke, OPERATIONS, type Caller, type Operation, type OperationName } from '@onceover/operations';
import { flagOf } from '../../../apps/cli/src/flags.js';
import { CLI, node } from '../measure.js';

export type Input = Record<string, unknown>;

export interface Interface {
  caller: Caller;
  call(name: OperationName, input: Input): Promise<unknown>;
  close?(): Promise<unknown>;
}

const toolName = (name: string): string => `onceover_${name.replaceAll('.', '_')}`;
const stopping = (child: ChildProcessWithoutNullStreams) => (): Promise<unknown> => once((child.kill(), child), 'exit');

function succeeded(toolResult: string): unknown {
  const { ok, data } = JSON.parse(toolResult) as { ok: boolean; data: unknown };
  if (!ok) throw new Error(toolResult);
  return data;
}

export function viaLibrary(cwd: string): Interface {
  const context = { cwd, examples: resolve('apps/examples/cases'), signal: new AbortController().signal, emit() {} };
  return { caller: 'person', call: (name, input) => invoke(OPERATIONS[name], input, { ...context, caller: 'person' }) };
}

export function viaCli(cwd: string): Interface {
  async function call(name: OperationName, input: Input): Promise<void> {
    const { positionals = [] }: Operation = OPERATIONS[name];
    const options = Object.entries(input)
      .filter(([field]) => !positionals.includes(field))
      .flatMap(([field, value]) => (value === true ? [flagOf(field)] : [flagOf(field), String(value)]));
    const words = [...name.split('.'), ...positionals.flatMap((field) => input[field] ?? []).map(String), ...options];
    const { status, stderr } = spawnSync(process.execPath, [resolve(CLI), ...words], { cwd, maxBuffer: 2 ** 30 });
    if (status !== 0 && status !== 1) throw new Error(`${words.join(' ')} exited with ${status}: ${stderr}`);
  }
  return { caller: 'person', call };
}

export async function viaHermes(cwd: string): Promise<Interface> {
  node(CLI, 'hermes', 'install');
  const host = spawn('python3', ['-B', resolve('tools/bench/operations/host.py')], { cwd });
  const results = createInterface(host.stdout)[Symbol.asyncIterator]();
  async function call(name: OperationName, input: Input): Promise<unknown> {
    host.stdin.write(`${JSON.stringify([toolName(name), input])}\n`);
    return succeeded((await results.next()).value as string);
  }
  return { caller: 'model', call, close: stopping(host) };
}

export async function viaMcp(cwd: string): Promise<Interface> {
  const client = new Client({ name: 'bench', version: '1' });
  const env = process.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [resolve(CLI), 'mcp'], cwd, env }));
  async function call(name: OperationName, input: Input): Promise<unknown> {
    const { content } = await client.callTool({ name: toolName(name), arguments: input });
    return succeeded((content[0] as { text: string }).text);
  }
  return { caller: 'model', call, close: () => client.close() };
}

export async function viaDashboard(cwd: string): Promise<Interface> {
  const server = spawn(process.execPath, [resolve(CLI), 'dashboard', '--json'], { cwd });
  const { port, token } = JSON.parse(String(await once(server.stdout, 'data'))) as { port: number; token: string };
  async function call(name: OperationName, input: Input): Promise<unknown> {
    const request = { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(input) };
    const reply = await fetch(`http://127.0.0.1:${port}/api/${name}`, request);
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  }
  return { caller: 'page', call, close: stopping(server) };
}
