import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { JSON_TYPE, recording } from './recorder.js';
import { begin, closed, dial, send } from './sockets.js';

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

test('the first N are shared among proxies', async () => {
  const { recorder, another, arm, store } = await counting();
  const proxies = [recorder, await another()];
  await arm({ fault: 'status', first: 3 });
  const answers = await Promise.all(Array.from({ length: 20 }, (_, turn) => send(proxies[turn % 2]!, '/')));
  for (const proxy of proxies) await proxy.sync();
  expect([answers.filter(({ status }) => status === 503).length, store.rules.list()[0]!.hits]).toEqual([3, 3]);
});

test('the first N still fire, and no more, while the store is locked', async () => {
  const { recorder, arm, store } = await counting();
  await arm({ fault: 'status', first: 2 });
  store.database.exec('BEGIN IMMEDIATE');
  const statuses = [];
  for (let turn = 0; turn < 3; turn++) statuses.push((await send(recorder, '/')).status);
  store.database.exec('ROLLBACK');
  expect(statuses).toEqual([503, 503, 200]);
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

describe('on a stream that never ends', () => {
  async function streaming(fault) {
    const streams = [];
    const running = await recording((_, response) => {
      streams.push(response);
      response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: first\n\n');
    });
    await running.arm({ fault, latencyMs: 30 });
    const allClosed = () => vi.waitFor(() => expect(streams.every(({ closed }) => closed)).toBe(true), 30_000);
    return { ...running, streams, allClosed };
  }

  test('truncate gives half of what came', async () => {
    const { call, allClosed } = await streaming('truncate');
    expect((await call('/')).text).toBe('data: ');
    await allClosed();
  });

  test('lost_reply fails the client', async () => {
    const { recorder, streams, allClosed } = await streaming('lost_reply');
    await expect(send(recorder, '/')).rejects.toThrow();
    expect(streams).toHaveLength(1);
    await allClosed();
  });

  test.each([
    ['slow_body', 1],
    ['duplicate', 2],
  ])('%s goes on streaming, and ends with its client', async (fault, arrivals) => {
    const { recorder, streams, allClosed, traceOf } = await streaming(fault);
    const [reply] = await once(begin(recorder, '/').end(), 'response');
    streams.at(-1).write('data: later\n\n');
    let text = '';
    for await (const chunk of reply) if ((text += chunk).endsWith('later\n\n')) break;
    expect([text, streams.length]).toEqual(['data: first\n\ndata: later\n\n', arrivals]);
    await allClosed();
    expect((await traceOf(reply)).response.body).toMatchObject({ cut: true });
  });
});
