import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { JSON_TYPE, recording } from './recorder.js';
import { closed, dial, send } from './sockets.js';

const counting = async () => {
  const arrivals: string[] = [];
  const reply = gzipSync('{"id":1,"name":"a long enough name"}');
  const running = await recording(async (request, response) => {
    arrivals.push(String(await buffer(request)));
    response.writeHead(200, { ...JSON_TYPE, 'Content-Encoding': 'gzip' }).end(reply);
  });
  return { ...running, arrivals, reply };
};

test('a status fires on the first N, counts its hits, and neither alarms nor teaches', async () => {
  const { call, arm, store, arrivals, app } = await counting();
  await arm({ fault: 'status', route: '/orders/*', method: 'GET', retryAfter: 7, first: 2 });
  expect(await call('/orders/1')).toMatchObject({
    status: 503,
    headers: { 'retry-after': '7' },
    trace: { findings: [], outcome: 'injected' },
  });
  expect(store.contracts.read(app.url).routes()).toEqual([]);
  const statuses = [];
  for (const path of ['/orders', '/orders/2/items', '/orders/3']) statuses.push((await call(path)).status);
  expect(statuses).toEqual([200, 503, 200]);
  expect([store.rules.list()[0]!.hits, arrivals.length]).toEqual([2, 2]);
});

test('truncate cuts the real JSON', async () => {
  const { call, arm } = await counting();
  await arm({ fault: 'truncate' });
  expect(await call('/')).toMatchObject({ status: 200, text: '{"id":1,"name":"a ', trace: { findings: [] } });
});

test.each([
  ['latency', 1],
  ['slow_body', 1],
  ['duplicate', 2],
])('%s ends with the real reply after %i arrivals', async (fault, count) => {
  const { call, arm, arrivals, reply } = await counting();
  await arm({ fault, latencyMs: 30 });
  const { body, trace, headers } = await call('/', { body: 'tea' });
  expect([body, arrivals]).toEqual([reply, Array(count).fill('tea')]);
  expect(trace.chaosRule).toBe(headers['x-onceover-chaos']);
});

test.each([
  ['reset', 0],
  ['lost_reply', 1],
])('%s fails the client after %i arrivals', async (fault, count) => {
  const { recorder, arm, arrivals, store } = await counting();
  await arm({ fault });
  await expect(send(recorder, '/', { body: 'tea' })).rejects.toThrow();
  await recorder.sync();
  expect(arrivals).toHaveLength(count);
  expect(store.traces.list().traces).toMatchObject([{ status: 0, outcome: 'injected' }]);
});

test('a hang lasts until the client leaves, and counts one hit', async () => {
  const { recorder, arm, store } = await counting();
  await arm({ fault: 'hang' });
  const client = dial(recorder, 'GET / HTTP/1.1', 'Host: localhost');
  await vi.waitFor(async () => expect((await recorder.sync()).open).toBe(1), 30_000);
  await closed(client.socket.destroy());
  await vi.waitFor(async () => expect((await recorder.sync()).open).toBe(0), 30_000);
  expect([await client.all, store.rules.list()[0]!.hits]).toEqual(['', 1]);
});

test('a delay is not cut short', async () => {
  const { call, arm } = await counting();
  await arm({ fault: 'latency', latencyMs: 3300 });
  const { trace } = await call('/');
  expect([trace.latencyMs > 3200, trace.findings]).toEqual([true, []]);
});

test('a new rule reaches a connection that is already open', async () => {
  const { recorder, arm } = await counting();
  const client = dial(recorder, 'GET / HTTP/1.1', 'Host: localhost');
  await client.until('200 OK');
  await arm({ fault: 'status' });
  client.socket.write('GET / HTTP/1.1\r\nHost: localhost\r\n\r\n');
  expect(await client.until('onceover_chaos')).toContain('HTTP/1.1 503');
});

test('a rule for one port spares the other proxies, and a spent rule stays spent on one that starts later', async () => {
  const { recorder, arm, another } = await counting();
  await arm({ fault: 'status', status: 429, first: 1 });
  expect((await send(recorder, '/')).status).toBe(429);
  await arm({ fault: 'status', port: recorder.port });
  expect([(await send(recorder, '/')).status, (await send(await another(), '/')).status]).toEqual([503, 200]);
});
