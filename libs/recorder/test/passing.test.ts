import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { decodeBody } from '../src/index.js';
import { begin, closed, deferred, dial, openProxy, passingProxy, send, startApp, startLedger } from './sockets.js';

describe('bodies', () => {
  test.each([
    ['br', brotliCompressSync],
    ['gzip', gzipSync],
  ])('a %s reply goes through untouched, and its copy can be decoded', async (coding, compress) => {
    const wire = compress('héllo');
    const app = await startApp((_, response) => response.setHeader('Content-Encoding', coding).end(wire));
    const proxy = await passingProxy();
    const { body, headers } = await send(proxy, app.url);
    expect(body).toEqual(wire);
    expect(headers).toMatchObject({ 'content-encoding': coding, 'content-length': String(wire.length) });
    const { reply } = await proxy.passage;
    expect(decodeBody(reply!.body.bytes, reply!.headers)?.toString()).toBe('héllo');
  });

  test.each([
    ['binary', Buffer.from([0xff, 0, 0xc3, 0x28])],
    ['JSON with a big integer', Buffer.from('{ "id": 9007199254740993, "name": "żółw" }')],
  ])('a %s request keeps its bytes', async (_, body) => {
    const app = await startLedger();
    const proxy = await passingProxy();
    await send(proxy, app.url, { body });
    expect(app.arrivals[0]!.body).toEqual(body);
    expect((await proxy.passage).requestBody).toEqual({ bytes: body, size: body.length, truncated: false });
  });

  test('large bodies pass whole, and their copies are bounded', async () => {
    const app = await startApp((request, response) => request.pipe(response));
    const proxy = await passingProxy({ copyLimit: 100 });
    const body = randomBytes(5_000_000);
    expect((await send(proxy, app.url, { body })).body.equals(body)).toBe(true);
    const copy = { bytes: body.subarray(0, 100), size: body.length, truncated: true };
    expect(await proxy.passage).toMatchObject({ outcome: 'complete', requestBody: copy, reply: { body: copy } });
  });

  test('chunked messages keep their one framing and their trailers', async () => {
    const app = await startApp(async (request, response) => {
      response.write(JSON.stringify([await text(request), request.headers['content-length']]));
      response.addTrailers({ 'X-Sum': '7' });
      response.end();
    });
    const got = await send(await openProxy(), app.url, { headers: { 'Transfer-Encoding': 'chunked' }, body: 'abc' });
    expect(got.text).toBe('["abc",null]');
    expect(got.headers['transfer-encoding']).toBe('chunked');
    expect(got.headers['content-length']).toBeUndefined();
    expect(got.reply.trailers).toEqual({ 'x-sum': '7' });
  });

  test('a POST without a body does not become chunked', async () => {
    const app = await startLedger();
    await dial(await openProxy(), `POST ${app.url} HTTP/1.1`, 'Host: app').until('saved 1');
    expect(app.arrivals[0]!.request.headers['transfer-encoding']).toBeUndefined();
  });

  test('an HTTP/1.0 client gets no chunks', async () => {
    const app = await startApp((_, response) => response.write('one', () => response.end('two')));
    expect(await dial(await openProxy(), `GET ${app.url} HTTP/1.0`).all).toMatch(/\r\n\r\nonetwo$/);
  });

  test('a reply to HEAD keeps its length and has no body', async () => {
    const app = await startApp((_, response) => response.setHeader('Content-Length', 42).end());
    const got = await send(await openProxy(), app.url, { method: 'HEAD' });
    expect([got.headers['content-length'], got.text]).toEqual(['42', '']);
  });
});

describe('headers', () => {
  test('repeats, case, order and non-ASCII bytes survive in a reply', async () => {
    const lines = [
      'HTTP/1.1 200 Fine',
      'Set-Cookie: a=1; Expires=Wed, 21 Oct 2037 07:28:00 GMT',
      'x-ODD: caf\xe9',
      'Set-Cookie: b=2',
    ].join('\r\n');
    const app = await startApp(({ socket }) => socket.write(`${lines}\r\nContent-Length: 9\r\n\r\n`, 'latin1'));
    const received = await dial(await openProxy(), `GET ${app.url} HTTP/1.1`, 'Host: app').until('\r\n\r\n');
    expect(received).toContain(lines);
    expect(received).not.toContain('Date:');
  });

  test('a non-ASCII download name survives', async () => {
    const line = Buffer.from('Content-Disposition: attachment; filename="日本.txt"').toString('latin1');
    const reply = `HTTP/1.1 200 OK\r\nContent-Length: 4\r\n${line}\r\n\r\nbody`;
    const app = await startApp(({ socket }) => socket.write(reply, 'latin1'));
    expect(await dial(await openProxy(), `GET ${app.url} HTTP/1.1`, 'Host: app').until('\r\n\r\n')).toContain(line);
  });

  test('a request keeps its Host, path and headers, less those meant for the proxy', async () => {
    const app = await startLedger();
    const kept = ['Host: shop.example', 'X-a: 1', 'x-A: 2'];
    const dropped = ['Proxy-Connection: keep-alive', 'Proxy-Authorization: x', 'Connection: X-Hop', 'X-Hop: 1'];
    await dial(await openProxy(), `GET ${app.url}/a/../b?q='1' HTTP/1.1`, ...kept, ...dropped).until('saved');
    const { url, rawHeaders } = app.arrivals[0]!.request;
    expect(url).toBe("/a/../b?q='1'");
    expect(rawHeaders).toEqual([...kept.flatMap((line) => line.split(': ')), 'Connection', 'keep-alive']);
  });
});

describe('streams', () => {
  test('an event stream shows its head and each event at once, and is recorded when the client leaves', async () => {
    const app = await startApp();
    const proxy = await passingProxy();
    const client = dial(proxy, `GET ${app.url} HTTP/1.1`, 'Host: app');
    const [request, response] = await once(app.server, 'request');
    response.setHeader('Content-Type', 'text/event-stream').flushHeaders();
    await client.until('text/event-stream');
    response.write('data: 1\n\n');
    await client.until('data: 1');
    client.socket.destroy();
    await closed(request.socket);
    const { outcome, reply } = await proxy.passage;
    expect([outcome, reply!.body.bytes.toString()]).toEqual(['client_aborted', 'data: 1\n\n']);
  });

  test("100-continue is the app's to grant", async () => {
    const app = await startLedger();
    const outgoing = begin(await openProxy(), app.url, { method: 'POST', headers: { Expect: '100-continue' } });
    await once(outgoing, 'continue');
    await once(outgoing.end('late'), 'response');
    expect(app.arrivals[0]!.body.toString()).toBe('late');
  });

  test("100-continue is the app's to refuse", async () => {
    const app = await startApp();
    app.server.on('checkContinue', (_, response) => response.writeHead(413).end());
    const head = [`POST ${app.url} HTTP/1.1`, 'Host: app', 'Expect: 100-continue', 'Content-Length: 9'];
    expect(await dial(await openProxy(), ...head).all).toMatch(/^HTTP\/1.1 413/);
  });

  test('early hints are relayed', async () => {
    const app = await startApp((_, response) => response.writeEarlyHints({ link: '</a.css>; rel=preload' }));
    await dial(await openProxy(), `GET ${app.url} HTTP/1.1`, 'Host: app').until('103 Early Hints');
  });

  test('a client that aborts before the reply takes the upstream request with it', async () => {
    const app = await startApp();
    const proxy = await passingProxy();
    const outgoing = begin(proxy, app.url).end();
    const [request] = await once(app.server, 'request');
    outgoing.destroy();
    await closed(request.socket);
    expect((await proxy.passage).outcome).toBe('client_aborted');
  });
});

describe('a failing app', () => {
  test.each([
    ['closes', ''],
    ['talks nonsense', 'nonsense\r\n\r\n'],
    ['sends an impossible status', 'HTTP/1.1 099 Odd\r\nContent-Length: 0\r\n\r\n'],
    ['switches protocols unasked', 'HTTP/1.1 101 Odd\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n'],
  ])('gives a 502 when it %s, and is not asked again', async (_, bytes) => {
    const app = await startApp(({ socket }) => socket.end(bytes));
    const proxy = await passingProxy();
    expect((await send(proxy, app.url, { body: 'x' })).status).toBe(502);
    expect(await proxy.passage).toMatchObject({ outcome: 'upstream_failed', error: expect.stringMatching(/./) });
    expect(app.sockets).toHaveLength(1);
  });

  test('breaks the connection when it dies halfway through a reply', async () => {
    const app = await startApp(({ socket }, response) => response.write('half', () => socket.destroy()));
    const proxy = await passingProxy();
    const [reply] = await once(begin(proxy, app.url).end(), 'response');
    await expect(buffer(reply)).rejects.toThrow('aborted');
    expect(await proxy.passage).toMatchObject({ outcome: 'upstream_failed', reply: { status: 200 } });
  });
});

describe('connections', () => {
  test.each([
    [true, 1],
    [false, 2],
  ])('with keepAlive %s, two requests take %i', async (keepAlive, connections) => {
    const app = await startLedger();
    const proxy = await openProxy({ keepAlive });
    await send(proxy, app.url);
    await send(proxy, app.url);
    expect(app.sockets).toHaveLength(connections);
  });

  test('close() ends both sides of a request in flight', async () => {
    const arrived = deferred();
    const app = await startApp(() => arrived.resolve());
    const proxy = await openProxy();
    const client = dial(proxy, `GET ${app.url} HTTP/1.1`, 'Host: app');
    await arrived.promise;
    await proxy.close();
    await closed(app.sockets[0]!);
    expect(await client.all).toBe('');
  });
});
