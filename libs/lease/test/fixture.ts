import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { openCoordinator } from '../src/index.js';

export const LONG = 60_000;
export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });
export const refusal = (code, message = /./) => ({ name: 'LeaseError', code, message: expect.stringMatching(message) });

export function temporaryFile() {
  const folder = mkdtempSync(join(tmpdir(), 'onceover-lease-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'lease.db');
}

export async function open(location, options?) {
  const coordinator = await openCoordinator(location, options);
  onTestFinished(() => coordinator.close());
  return Object.assign(coordinator.role(), { coordinator });
}

export const update = (id, more = {}) => ({ id, source: 'ada', task: 'checkout', text: `Text of ${id}`, ...more });
export const question = (id, more = {}) => update(id, { kind: 'question', ...more });
export const reply = (id, text, more = {}) => ({ question: id, text, operator: 'olga', ...more });

/** Starts a speaker in this process. */
export function speak(role, options = {}) {
  const events = [];
  const stop = new AbortController();
  const done = role.speak({
    name: 'here',
    ttlMs: LONG,
    signal: stop.signal,
    onEvent: (one) => events.push(one),
    ...options,
  });
  return { events, names: () => events.map(({ event }) => event), stop: () => (stop.abort(), done) };
}

/** Starts one of the parts in `other-process.ts`. */
export function start(part, location, ttlMs = LONG) {
  const script = fileURLToPath(new URL('other-process.ts', import.meta.url));
  const flags = ['--conditions=@onceover/source', '--import=tsx'];
  const child = spawn(process.execPath, [...flags, script, part, location, `${ttlMs}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const events = [];
  createInterface(child.stdout).on('line', (line) => events.push(JSON.parse(line)));
  const told = (name) =>
    eventually(() => events.find(({ event }) => event === name) ?? expect.fail(`No "${name}" yet.`));
  return { child, events, told };
}
