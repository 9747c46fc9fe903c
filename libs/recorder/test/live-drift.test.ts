import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { acceptBaseline, commandProxies } from '../src/recording.js';
import { answering, JSON_TYPE, recording } from './recorder.js';
import { begin, deferred, send } from './sockets.js';

test('a compressed reply far over the stored length is still checked', async () => {
  let price: unknown = 1;
  const { call } = await recording((_, response) => {
    const items = Array.from({ length: 20_000 }, (_, id) => ({ id, price: id === 3 ? price : 1 }));
    response
      .writeHead(200, { ...JSON_TYPE, 'Content-Encoding': 'gzip' })
      .end(gzipSync(JSON.stringify({ items, total: 1 })));
  });
  expect((await call('/items')).trace).toMatchObject({ findings: [], response: { body: { cut: true } } });
  price = '1';
  expect((await call('/items')).trace.findings).toMatchObject([{ kind: 'type_mismatch', field: '$.items[].price' }]);
});

test('a route whose first replies are a 204 and an empty list is still checked', async () => {
  const replies = [undefined, [], [1, 2, 3, 4, 5], ['6']];
  const { call } = await recording((request, response) => {
    const next = replies.shift();
    return next ? answering(next)(request, response) : response.writeHead(204).end();
  });
  for (let turn = 0; turn < 3; turn++) expect((await call('/items')).trace.findings).toEqual([]);
  expect((await call('/items')).trace.findings).toMatchObject([{ kind: 'type_mismatch', field: '$[]' }]);
});

test('an injected 200 does not become the baseline', async () => {
  const { call, arm, store, recorder } = await recording(answering({ total: 1 }));
  await arm({ fault: 'status', status: 200, body: '{"total":"fake"}', first: 1 });
  expect((await call('/order')).text).toContain('fake');
  acceptBaseline(store);
  await recorder.sync();
  expect((await call('/order')).trace).toMatchObject({ chaosRule: null, findings: [] });
});

test("a slow upload is not counted as the app's time", async () => {
  const arrived = deferred();
  const { recorder, traceOf } = await recording((request, response) => {
    arrived.resolve();
    request.resume().on('end', () => response.end());
  });
  const outgoing = begin(recorder, '/', { method: 'POST' });
  outgoing.write('first');
  await arrived.promise;
  await sleep(100);
  const finishedAt = performance.now();
  const [reply] = await once(outgoing.end('last'), 'response');
  const sinceLastByte = performance.now() - finishedAt;
  expect((await traceOf(reply)).latencyMs).toBeLessThanOrEqual(sinceLastByte + 0.01);
});

test('two proxies on one upstream keep all that each of them learned', async () => {
  const { recorder, another, store, app } = await recording((request, response) =>
    answering({ [request.headers['x-side'] as string]: 1 })(request, response),
  );
  async function use(proxy, side) {
    await send(proxy, `/${side}`, { headers: { 'X-Side': side } });
    for (let turn = 0; turn < 150; turn++) await send(proxy, '/both', { headers: { 'X-Side': turn % 2 ? side : 'a' } });
  }
  const second = await another();
  await Promise.all([use(recorder, 'left'), use(second, 'right')]);
  await commandProxies(store, 'sync');
  const routes = store.contracts.read(app.url).routes();
  const learned = routes.map(({ template, endpoint }) => [template, endpoint.replies.get('200')!.count]);
  expect(Object.fromEntries(learned)).toEqual({ '/both': 300, '/left': 1, '/right': 1 });
  expect([...routes[0]!.endpoint.replies.get('200')!.shape!.fields!.keys()].sort()).toEqual(['a', 'left', 'right']);
});
