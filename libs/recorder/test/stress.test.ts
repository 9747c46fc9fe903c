import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { commandProxies, startRecorder } from '../src/recording.js';
import { answering, openStore, recording } from './recorder.js';
import { begin, closed, deferred, dial, send } from './sockets.js';

test('more traffic than the backlog holds is all stored by the time it stops', async () => {
  const { recorder, store } = await recording(answering(Array.from({ length: 3000 }, (_, id) => ({ id, at: 'a:b' }))));
  const client = async () => {
    for (let turn = 0; turn < 20; turn++) await send(recorder, '/');
  };
  await Promise.all(Array.from({ length: 20 }, client));
  expect(await recorder.stop()).toMatchObject({ requests: 400, lost: 0 });
  expect(store.traces.count()).toBe(400);
});

test('a locked store leaves traffic alone, and its losses are counted', async () => {
  const onLoss = vi.fn();
  const { recorder, store, call } = await recording(answering({ a: 1 }), { onLoss });
  store.database.exec('BEGIN IMMEDIATE');
  expect((await send(recorder, '/')).text).toBe('{"a":1}');
  expect(await recorder.sync()).toMatchObject({ lost: 1, uncounted: 1, error: expect.stringContaining('locked') });
  store.database.exec('ROLLBACK');
  expect((await call('/')).trace.status).toBe(200);
  expect([store.counters().lost, onLoss.mock.calls.length]).toEqual([1, 1]);
});

test('proxies are found and stopped through the store, and a dead one is forgotten', async () => {
  const { store, recorder, another } = await recording(answering({}));
  const second = await another();
  store.database.exec(
    `INSERT INTO proxies SELECT 'stale', pid, control_port, 'http://127.0.0.1:1' FROM proxies LIMIT 1`,
  );
  expect((await commandProxies(store, 'sync')).proxies.map(({ url }) => url)).toEqual([recorder.url, second.url]);
  expect((await commandProxies(store, 'stop', second.port)).proxies).toHaveLength(1);
  await second.stopped;
  expect(store.database.prepare('SELECT url FROM proxies').pluck().all()).toEqual([recorder.url]);
});

test('a taken port is named', async () => {
  const { app } = await recording(answering({}));
  const starting = startRecorder({ target: 'http://127.0.0.1:1', store: openStore().store.path, port: app.port });
  await expect(starting).rejects.toMatchObject({ code: 'port_taken' });
});

/** An app that holds back its answer to /slow. */
async function holding() {
  const held = deferred<import('node:http').ServerResponse>();
  const running = await recording((request, response) =>
    request.url === '/slow' ? held.resolve(response) : response.end('quick'),
  );
  return { ...running, held: held.promise };
}

test('a slow app holds up no other request, and its late reply is whole', async () => {
  const { recorder, call, store, held } = await holding();
  const slow = call('/slow');
  const response = await held;
  expect((await call('/')).text).toBe('quick');
  expect(store.traces.list({ path: 'slow' }).traces).toMatchObject([{ outcome: 'open' }]);
  response.end('late');
  expect(await slow).toMatchObject({ text: 'late', trace: { outcome: 'complete', status: 200 } });
  expect(await recorder.stop()).toMatchObject({ requests: 2, lost: 0 });
});

test.each([
  ['while it waits', 'GET', []],
  ['halfway through its upload', 'POST', ['Content-Length: 100000']],
])('a client that aborts %s ends the request at the app, and is recorded', async (_, method, framing) => {
  const { recorder, call, store, held } = await holding();
  const client = dial(recorder, `${method} /slow HTTP/1.1`, 'Host: localhost', ...framing);
  if (framing.length > 0) client.socket.write('half');
  const { socket } = await held;
  client.socket.resetAndDestroy();
  await closed(socket!);
  expect((await call('/')).text).toBe('quick');
  expect(store.traces.list({ path: 'slow' }).traces).toMatchObject([{ outcome: 'client_aborted', drifted: false }]);
});

test('a stop stores a stream that is still open, with what it had sent', async () => {
  const { recorder, store, held } = await holding();
  const replied = once(begin(recorder, '/slow').end(), 'response');
  (await held).write('so far');
  const [reply] = await replied;
  await once(
    reply.on('error', () => {}),
    'data',
  );
  expect(await recorder.stop()).toMatchObject({ lost: 0 });
  expect(store.traces.get(reply.headers['x-onceover-trace-id']).response.body).toMatchObject({
    text: 'so far',
    cut: true,
  });
});
