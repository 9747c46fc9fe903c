import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { closed, dial, holdingProxy, openProxy, startApp, startLedger } from './sockets.js';

describe.each(['forward', 'reverse'])('an upgrade through a %s proxy', (mode) => {
  async function askToUpgrade() {
    const app = await startApp();
    const proxy = await openProxy(mode === 'reverse' ? { target: app.url } : {});
    const line = `GET ${mode === 'reverse' ? '' : app.url}/live HTTP/1.1`;
    const client = dial(proxy, line, 'Host: app', 'Connection: Upgrade', 'Upgrade: websocket');
    const [request, socket] = await once(app.server, 'upgrade');
    socket.on('end', () => socket.end());
    return { proxy, client, request, socket };
  }

  test('carries bytes both ways until the proxy closes', async () => {
    const { proxy, client, request, socket } = await askToUpgrade();
    expect([request.url, request.headers.upgrade]).toEqual(['/live', 'websocket']);
    socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nhello');
    socket.pipe(socket);
    await client.until('Upgrade: websocket\r\n\r\nhello');
    client.socket.write('ping');
    await client.until('helloping');
    await proxy.close();
    await Promise.all([client.all, closed(socket)]);
  });

  test('relays a refusal and closes both sides', async () => {
    const { client, socket } = await askToUpgrade();
    socket.resume().write('HTTP/1.1 404 Not Found\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\n\r\n');
    expect(await client.all).toBe('HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\nno');
    await closed(socket);
  });

  test('survives a reset by the client', async () => {
    const { client, socket } = await askToUpgrade();
    client.socket.resetAndDestroy();
    await closed(socket.resume());
  });

  test('survives a reset by the app', async () => {
    const { client, socket } = await askToUpgrade();
    socket.resetAndDestroy();
    expect(await client.all).toMatch(/^HTTP\/1.1 502/);
  });
});

test('CONNECT opens a tunnel, and keeps bytes that were sent early', async () => {
  const app = await startLedger();
  const client = dial(await openProxy(), `CONNECT localhost:${app.port} HTTP/1.1`);
  client.socket.write('GET / HTTP/1.0\r\n\r\n');
  expect(await client.all).toMatch(/^HTTP\/1.1 200 Connection Established\r\n\r\nHTTP.*saved 1$/s);
});

test('CONNECT to a stopped app gives a 502', async () => {
  const proxy = await openProxy();
  const app = await startApp();
  await app.stop();
  expect(await dial(proxy, `CONNECT 127.0.0.1:${app.port} HTTP/1.1`).all).toMatch(/^HTTP\/1.1 502.*ECONNREFUSED/s);
});

test('a request that offers h2c still reaches the handler', async () => {
  const app = await startLedger();
  const proxy = await holdingProxy({ target: app.url });
  const client = dial(
    proxy,
    'POST / HTTP/1.1',
    'Host: app',
    'Connection: Upgrade',
    'Upgrade: h2c',
    'Content-Length: 5',
  );
  client.socket.write('order');
  await (await proxy.held).pass();
  await client.until('saved 1');
  expect(app.arrivals[0]!.body.toString()).toBe('order');
});
