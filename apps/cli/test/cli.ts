import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';

export const BIN = fileURLToPath(new URL('../bin/onceover.js', import.meta.url));
const EXAMPLES = fileURLToPath(new URL('../../examples/', import.meta.url));

export const FAULTS = ['--faults', 'before_delivery,after_commit,restart_after_commit'];
export const example = (name) => join(EXAMPLES, 'cases', `${name}.yaml`);
/** An example's text, fit to be saved in any folder. */
export const exampleText = (name) =>
  readFileSync(example(name), 'utf8').replace(/node \.\.\/(\S+)/, (_, path) =>
    JSON.stringify(['node', join(EXAMPLES, path)]),
  );
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return String(port);
}

/** A project folder, a home and a temporary folder for one test, and the built CLI within them. */
export function workspace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cli-')));
  const [cwd, home, temporary] = ['project', 'home', 'tmp'].map((name) => join(root, name));
  for (const folder of [cwd, temporary]) mkdirSync(folder);
  const started = [];
  onTestFinished(async () => {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ ended }) => ended));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  function start(args, env = {}, stdout = 'pipe') {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd,
      env: { ...process.env, ONCEOVER_HOME: home, TMPDIR: temporary, ...env },
      stdio: ['ignore', stdout, 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    started.push({ child, ended });
    return { child, output, ended };
  }
  const run = (args, env) => start(args, env).ended;
  async function json(args, env) {
    const { code, stdout } = await run([...args, '--json'], env);
    return { code, ...JSON.parse(stdout) };
  }
  const write = (name, content) => writeFileSync(join(cwd, name), content);
  return { cwd, home, temporary, start, run, json, write };
}
