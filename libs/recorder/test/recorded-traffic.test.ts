import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createTcpServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { answering, JSON_TYPE, recording } from './recorder.js';
import { begin, deferred, dial, listen, send, startLedger } from './sockets.js';

test.each([
  ['a short body', randomBytes(500), {}],
  ['a long body', randomBytes(500_000), {}],
  ['a chunked body', randomBytes(500), { 'Transfer-Encoding': 'chunked' }],
])('%s and repeated headers pass unchanged both ways', async (_, body, framing) => {
  const { call } = await recording(async (request, response) => {
    const repeated = request.rawHeaders.filter((_, index) => request.rawHeaders[index - 1] === 'X-Twice');
    const headers = ['Set-Cookie', 'a=1', 'Set-Cookie', 'b=2', 'X-Seen', `${repeated} ${request.url}`];
    response.writeHead(201, 'Made', headers).end(await buffer(request));
  });
  // The first body to an app goes another way than the later ones.
  await call('/', { body });
  const answer = await call('/a/../b%2F?x=%zz', { body, headers: { 'X-Twice': ['1', '2'], ...framing } });
  expect(answer.body.equals(body)).toBe(true);
  expect(answer.reply.statusMessage).toBe('Made');
  expect(answer.headers).toMatchObject({ 'set-cookie': ['a=1', 'b=2'], 'x-seen': '1,2 /a/../b%2F?x=%zz' });
  expect(answer.trace).toMatchObject({ status: 201, outcome: 'complete', request: { body: { size: body.length } } });
  expect(answer.trace.response.headers.filter(([name]) => name === 'Set-Cookie')).toHaveLength(2);
});

test('HEAD keeps its length, a redirect comes back to the proxy, and trailers arrive', async () => {
  const { call, recorder, app } = await recording((request, response) => {
    if (request.url === '/moved') return response.writeHead(302, { Location: `${app.url}/there` }).end();
    if (request.method === 'HEAD') return response.writeHead(200, { ...JSON_TYPE, 'Content-Length': 42 }).end();
    response.write('body');
    response.addTrailers({ Checksum: 'abc' });
    response.end();
  });
  expect(await call('/', { method: 'HEAD' })).toMatchObject({
    headers: { 'content-length': '42' },
    trace: { findings: [] },
  });
  expect((await call('/moved')).headers.location).toBe(`${recorder.url}/there`);
  expect((await call('/')).reply.trailers).toEqual({ checksum: 'abc' });
});

test('100-continue comes from the app', async () => {
  const { app, recorder } = await recording((request, response) => request.pipe(response));
  const expecting = (path) =>
    dial(recorder, `POST ${path} HTTP/1.1`, 'Host: localhost', 'Expect: 100-continue', 'Content-Length: 3');
  const client = expecting('/');
  await client.until('100 Continue');
  client.socket.write('tea');
  await client.until('tea');
  app.server.on('checkContinue', (_, response) => response.writeHead(413).end());
  expect(await expecting('/large').until('\r\n\r\n')).toMatch(/^HTTP\/1.1 413[^]*Trace-Id/);
});

test('an interim reply that was not asked for does not fail the request', async () => {
  const { call } = await recording((request, response) => {
    response.writeContinue();
    response.writeEarlyHints({ link: '</a.css>; rel=preload' });
    request.resume().on('end', () => response.end('done'));
  });
  for (const body of ['first', 'second'])
    expect(await call('/', { body })).toMatchObject({ status: 200, text: 'done' });
});

test("an event stream's id resolves while it is open, and its start is kept when the client leaves", async () => {
  const stream = deferred<import('node:http').ServerResponse>();
  const { recorder, traceOf, store } = await recording((_, response) => {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
    stream.resolve(response);
  });
  const [reply] = await once(begin(recorder, '/events').end(), 'response');
  expect(await traceOf(reply)).toMatchObject({ outcome: 'open', status: 200 });
  (await stream.promise).write('data: one\n\n');
  await once(reply, 'data');
  reply.destroy();
  await once(await stream.promise, 'close');
  expect(await traceOf(reply)).toMatchObject({
    outcome: 'client_aborted',
    response: { body: { text: 'data: one\n\n', cut: true } },
  });
  expect(store.traces.count()).toBe(1);
});

test("a WebSocket's handshake is recorded, and its bytes pass", async () => {
  const { app, recorder, traceOf } = await recording(undefined);
  app.server.on('upgrade', (_, socket) => {
    socket.write('HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n');
    socket.pipe(socket);
  });
  const client = dial(recorder, 'GET /live HTTP/1.1', 'Host: localhost', 'Connection: Upgrade', 'Upgrade: websocket');
  const id = /Trace-Id: (\w+)/.exec(await client.until('\r\n\r\n'))![1];
  client.socket.write('ping');
  await client.until('ping');
  expect(await traceOf({ headers: { 'x-onceover-trace-id': id } })).toMatchObject({ status: 101, path: '/live' });
});

test('an app that dies gives a broken reply, then a 502, and both are recorded', async () => {
  const { app, recorder, call, traceOf } = await recording((_, response) =>
    response.writeHead(200, JSON_TYPE).write('{"a":'),
  );
  const [reply] = await once(begin(recorder, '/').end(), 'response');
  await app.stop();
  await expect(buffer(reply)).rejects.toThrow();
  expect(await traceOf(reply)).toMatchObject({ outcome: 'upstream_failed', status: 200, findings: [] });
  expect((await call('/')).trace).toMatchObject({ status: 502, error: expect.stringContaining('ECONNREFUSED') });
});

test.each(['Content-Length: 8000000\r\nConnection: close', 'Connection: close'])(
  'a slow reader gets all of a long reply whose app closes behind it (%j)',
  async (framing) => {
    const app = await listen(
      createTcpServer((socket) =>
        socket.once('data', () => socket.end(`HTTP/1.1 200 OK\r\n${framing}\r\n\r\n${'x'.repeat(8_000_000)}`)),
      ) as never,
    );
    const { recorder } = await recording(undefined, { target: app.url });
    const [reply] = await once(begin(recorder, '/').end(), 'response');
    let size = 0;
    for await (const chunk of reply) size += await sleep(1, chunk.length);
    expect(size).toBe(8_000_000);
  },
);

test('a foreign Host or Origin is refused, unless it is allowed', async () => {
  const { recorder } = await recording(answering({}), { allowHosts: ['shop.test'] });
  const statusWith = async (headers) => (await send(recorder, '/', { headers })).status;
  expect(await statusWith({ Host: 'other.test' })).toBe(403);
  expect(await statusWith({ Origin: 'http://other.test' })).toBe(403);
  expect(await statusWith({ Host: 'shop.test', Origin: 'http://localhost:5173' })).toBe(200);
});

test.each([
  ['GET', undefined],
  ['POST', '{"id":9007199254740993}'],
])('each end of a %s sees what it would without the proxy, but for the trace id', async (method, body) => {
  const seen = [];
  const compressed = brotliCompressSync('{"id":9007199254740993}');
  const { app, call } = await recording(async (request, response) => {
    seen.push([{ ...request.headers, connection: '' }, String(await buffer(request))]);
    response.writeHead(200, { ...JSON_TYPE, Server: 'shop', Date: 'then', 'Content-Encoding': 'br' }).end(compressed);
  });
  const headers = { Host: 'localhost:8080', Origin: 'http://localhost:8080', 'Accept-Encoding': 'gzip' };
  const linesOf = ({ reply: { headersDistinct } }) =>
    Object.entries(headersDistinct).filter(([name]) => !/^(?:connection|keep-alive|x-onceover-trace-id)$/.test(name));
  const direct = await send(app, '/', { method, headers, body });
  for (let turn = 1; turn <= 2; turn++) {
    const proxied = await call('/', { method, headers, body });
    expect([seen[turn], linesOf(proxied), proxied.body]).toEqual([seen[0], linesOf(direct), compressed]);
    expect(proxied.trace.response.body.text).toBe('{"id":9007199254740993}');
  }
});

test('proxy variables in the environment are not obeyed', async () => {
  const other = await startLedger();
  for (const name of ['http_proxy', 'HTTP_PROXY', 'ALL_PROXY']) vi.stubEnv(name, other.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { call } = await recording(answering({ a: 1 }));
  for (const body of [undefined, 'tea']) expect((await call('/', { body })).text).toBe('{"a":1}');
  expect(other.sockets).toEqual([]);
});

test('localhost reaches an app that listens on IPv4 alone, over one connection', async () => {
  const app = await startLedger();
  const { call } = await recording(undefined, { target: `http://localhost:${app.port}` });
  for (const count of [1, 2, 3]) expect((await call('/')).text).toBe(`saved ${count}`);
  expect(app.sockets).toHaveLength(1);
});
