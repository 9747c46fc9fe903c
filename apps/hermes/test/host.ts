import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { eventually } from '../../cli/test/cli.js';

const STAND_IN = fileURLToPath(new URL('stand_in.py', import.meta.url));
const ps = (...args) => spawnSync('ps', args, { encoding: 'utf8' }).stdout.trim();

export const isRunning = (pid) => /^[^Z]/.test(ps('-o', 'stat=', '-p', String(pid)));

/** A service that answers each request with what `reply` gives, as JSON. */
export async function serve(reply, port = 0) {
  const service = createServer((request, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(reply(request))),
  ).listen(port, '127.0.0.1');
  await once(service, 'listening');
  onTestFinished(() => void service.close());
  return `http://127.0.0.1:${service.address().port}`;
}

export async function install(space, name = 'hermes') {
  const hermesHome = join(space.temporary, '..', name);
  const { code, folder } = await space.json(['hermes', 'install'], { HERMES_HOME: hermesHome });
  expect(code).toBe(0);
  return { hermesHome, folder };
}

/** The installed plugin in a stand-in for Hermes, with the real Node child. */
export async function host(space, { release = 'new', settings = {}, env = {}, folder = undefined } = {}) {
  const args = [
    STAND_IN,
    folder ?? (await install(space)).folder,
    release,
    JSON.stringify({ home: space.home, ...settings }),
  ];
  const python = spawn('python3', args, {
    cwd: space.cwd,
    env: { ...process.env, TMPDIR: space.temporary, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(python, 'close');
  const printed = [];
  const waiting = [];
  createInterface({ input: python.stdout }).on('line', (line) => {
    if (!line.startsWith('{"id": ')) return void printed.push(line);
    const { id, result, error } = JSON.parse(line);
    return error ? waiting[id].reject(new Error(error)) : waiting[id].resolve(result);
  });
  const act = (action, fields = {}) =>
    new Promise((resolve, reject) => {
      const id = waiting.push({ resolve, reject }) - 1;
      python.stdin.write(`${JSON.stringify({ id, do: action, with: fields })}\n`);
    });
  const children = () => ps('-o', 'pid=', '--ppid', String(python.pid)).split(/\s+/).filter(Boolean).map(Number);
  async function kill() {
    const pids = children();
    python.kill('SIGKILL');
    await ended;
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  }
  onTestFinished(kill);
  return {
    act,
    children,
    kill,
    ended,
    printed,
    call: (tool, args = {}, approve = false) => act('call', { tool: `onceover_${tool}`, args, approve }),
    hook: (name, fields = {}) => act('hook', { name, session_id: 's1', ...fields }),
    slash: (text, platform = 'cli') => act('slash', { text, platform }),
  };
}
