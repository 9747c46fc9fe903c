import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { acceptBaseline, replay, startRecorder, TRACE_HEADER, TraceStore } from '@onceover/recorder/recording';
import type { Recorder, Trace } from '@onceover/recorder/recording';
import { Scratch } from '@onceover/runner';
import type { Context } from '../operation.js';
import type { Demonstration } from './replay-declarations.js';
import { startDemoShop, type DemoShop } from './demo-shop.js';

const line = ({ method, path, status }: Trace): string => `${method} ${path} -> ${status}`;

async function play(shop: DemoShop, recorder: Recorder, store: TraceStore, { emit }: Context): Promise<Demonstration> {
  const token = randomUUID();
  const tell = (title: string, ...lines: string[]): void =>
    emit({ event: 'notice', text: [title, ...lines].join('\n   ') });
  async function call(path: string, body?: object): Promise<Trace> {
    const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
    const reply = await fetch(`${recorder.url}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    await reply.arrayBuffer();
    await recorder.sync();
    return store.traces.get(reply.headers.get(TRACE_HEADER)!);
  }

  const healthy = [await call('/orders/101'), await call('/checkout', { subtotal_cents: 5000, discount_cents: 1000 })];
  acceptBaseline(store);
  await recorder.sync();
  const stored = healthy[0]!.request.headers.find(([name]) => /^authorization$/i.test(name))![1];
  tell('1. Two healthy calls are accepted as the contract.', ...healthy.map(line), `The token is stored as ${stored}`);

  const failed = await call('/checkout', { subtotal_cents: 5000, discount_cents: 5000 });
  tell('2. A discount of the whole price crashes the checkout.', `${line(failed)} ${failed.response.body.text}`);

  const drifted = await call('/orders/102');
  tell(
    '3. An order drifts from the contract.',
    line(drifted),
    ...drifted.findings.map(({ kind, message }) => `${kind} ${message}`),
  );

  const once = {
    first: 1,
    probability: 1,
    seed: 0,
    latencyMs: 0,
    expiresAt: new Date(Date.now() + 60_000).toISOString(),
  };
  store.rules.add({ fault: 'status', method: 'POST', route: '/api/v1/webhooks', status: 429, retryAfter: 2, ...once });
  await recorder.sync();
  const [injected, retried] = [await call('/webhooks/stripe', {}), await call('/webhooks/stripe', {})];
  tell('4. A chaos rule refuses the first webhook only.', `${line(injected)} (${injected.chaosRule})`, line(retried));

  shop.repair();
  const report = await replay(store, failed.id, { secrets: { 'header.authorization': token } });
  tell(
    '5. The shop is repaired, and the crash is replayed with a fresh token.',
    `${report.method} ${failed.path}: ${report.transition}`,
  );

  const ok =
    failed.status === 500 && drifted.drifted && injected.status === 429 && retried.status === 200 && report.resolved;
  return { ok, failed, drifted, injected, replay: report };
}

/** It has a store of its own, so the user's traces and rules are not touched. */
export async function handle(_: object, context: Context): Promise<Demonstration> {
  const shop = await startDemoShop();
  const scratch = new Scratch();
  let store: TraceStore | undefined;
  let recorder: Recorder | undefined;
  try {
    store = new TraceStore(join(scratch.path, 'traces.db'));
    // The story is about shapes. A busy machine must not add a slow reply to it.
    store.set('latency_spike_threshold_ms', '0');
    recorder = await startRecorder({ target: shop.url, store: store.path });
    return await play(shop, recorder, store, context);
  } finally {
    await recorder?.stop();
    store?.close();
    shop.close();
    scratch.close();
  }
}
