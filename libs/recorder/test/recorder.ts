import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { commandProxies, startRecorder, TraceStore } from '../src/recording.js';
import { send, startApp } from './sockets.js';

export const JSON_TYPE = { 'Content-Type': 'application/json' };

export function openStore() {
  const folder = mkdtempSync(join(tmpdir(), 'traces-'));
  const store = new TraceStore(join(folder, 'traces.db'));
  store.set('latency_spike_threshold_ms', '0');
  onTestFinished(() => {
    store.close();
    rmSync(folder, { recursive: true });
  });
  // Read only once nothing else has it open: closing a file drops this process's locks on it.
  const everyByte = () => Buffer.concat(readdirSync(folder).map((name) => readFileSync(join(folder, name))));
  return { store, everyByte };
}

/** An app behind a recorder with a store of its own. */
export async function recording(listener, options = {}) {
  const app = await startApp(listener);
  const { store, everyByte } = openStore();
  async function another() {
    const started = await startRecorder({ target: app.url, store: store.path, ...options });
    onTestFinished(async () => void (await started.stop()));
    return started;
  }
  const recorder = await another();

  async function traceOf({ headers }) {
    await recorder.sync();
    return store.traces.get(headers['x-onceover-trace-id']);
  }
  async function call(path, sending?) {
    const answer = await send(recorder, path, sending);
    return { ...answer, trace: await traceOf(answer) };
  }
  async function arm(rule) {
    const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
    store.rules.add({ route: '/', status: 503, latencyMs: 0, probability: 1, seed: 0, expiresAt, ...rule });
    await commandProxies(store, 'sync');
  }
  return { app, store, recorder, another, call, traceOf, arm, everyByte };
}

export const answering = (value) => (_, response) => response.writeHead(200, JSON_TYPE).end(JSON.stringify(value));
