import { describe, expect, test } from 'vitest';
import { isLoopback, startProxy } from '../src/index.js';
import { dial, openProxy, send, startApp, startLedger } from './sockets.js';

describe('isLoopback', () => {
  test.each(
    'localhost LOCALHOST. a.b.localhost 127.0.0.1 127.9.8.7 127.1 ::1 [::1] [0:0:0:0:0:0:0:1] ::ffff:127.0.0.1 [::ffff:7f00:1]'.split(
      ' ',
    ),
  )('accepts %s', (host) => expect(isLoopback(host)).toBe(true));

  test.each([
    '',
    ...'example.com localhost.example notlocalhost 127.0.0.1.example 127.0.0.256 128.0.0.1 0.0.0.0 [::] ::ffff:10.0.0.1 x@localhost localhost/x'.split(
      ' ',
    ),
  ])('refuses "%s"', (host) => expect(isLoopback(host)).toBe(false));
});

describe('a forward proxy', () => {
  test('refuses what is not allowed, without connecting', async () => {
    const app = await startLedger();
    const blocked: string[] = [];
    const proxy = await openProxy({ allow: (_, port) => port !== app.port, onBlocked: (host) => blocked.push(host) });
    const host = `127.0.0.1:${app.port}`;
    expect((await send(proxy, app.url)).status).toBe(403);
    expect(await dial(proxy, `CONNECT ${host} HTTP/1.1`).all).toMatch(/^HTTP\/1.1 403/);
    const upgrade = dial(proxy, `GET ${app.url} HTTP/1.1`, 'Host: app', 'Connection: Upgrade', 'Upgrade: websocket');
    expect(await upgrade.all).toMatch(/^HTTP\/1.1 403/);
    expect([blocked, app.sockets]).toEqual([[host, host, host], []]);
  });

  test('does not loop through itself', async () => {
    const proxy = await openProxy();
    expect((await send(proxy, `http://localhost:${proxy.port}/`)).status).toBe(508);
    expect((await send(proxy, '/')).status).toBe(400);
  });

  test.each([
    ['localhost', '127.0.0.1'],
    ['localhost', '::1'],
    ['shop.localhost', '127.0.0.1'],
    ['[::1]', '::1'],
  ])('reaches %s on %s', async (name, address) => {
    const app = await startApp((request, response) => response.end(request.headers.host), address);
    expect((await send(await openProxy(), `http://${name}:${app.port}/`)).text).toBe(`${name}:${app.port}`);
  });

  test('names both families when neither answers', async () => {
    const proxy = await openProxy();
    const app = await startApp();
    await app.stop();
    expect((await send(proxy, `http://localhost:${app.port}/`)).text).toMatch(/127\.0\.0\.1.*::1/);
  });
});

describe('a reverse proxy', () => {
  async function seenByApp(rewriteHost: boolean | undefined, origin?: string) {
    const app = await startLedger();
    const proxy = await openProxy({ target: `${app.url}/base/`, rewriteHost });
    const from = origin ?? proxy.url;
    await send(proxy, '/pay?a=1', { headers: { Origin: from, Referer: `${from}/cart` } });
    const { url, headers } = app.arrivals[0]!.request;
    return { app, proxy, seen: [url, `http://${headers.host}`, headers.origin, headers.referer] };
  }

  test("keeps a local app's Host equal to its Origin", async () => {
    const { proxy, seen } = await seenByApp(undefined);
    expect(seen).toEqual(['/base/pay?a=1', proxy.url, proxy.url, `${proxy.url}/base/cart`]);
  });

  test('rewrites Origin and Referer along with Host', async () => {
    const { app, seen } = await seenByApp(true);
    expect(seen).toEqual(['/base/pay?a=1', app.url, app.url, `${app.url}/base/cart`]);
  });

  test('leaves a cross-site Origin as it is', async () => {
    const { seen } = await seenByApp(true, 'https://other.example');
    expect(seen.slice(2)).toEqual(['https://other.example', 'https://other.example/cart']);
  });

  test.each([
    ['', 'APP/done?a=1#b', 'PROXY/done?a=1#b'],
    ['', 'ALIAS/done', 'PROXY/done'],
    ['', '/done', '/done'],
    ['', 'https://other.example/done', 'https://other.example/done'],
    ['/base', '/base/done', 'PROXY/done'],
    ['/base', 'PROXY/base', 'PROXY/'],
    ['/base', '/basement', 'APP/basement'],
    ['/base', 'done', 'done'],
  ])('with base "%s", maps a redirect to %s as %s', async (base, location, mapped) => {
    const app = await startApp((_, response) => response.writeHead(303, { Location: fill(location) }).end());
    const proxy = await openProxy({ target: app.url + base });
    const fill = (text: string): string =>
      text.replace('APP', app.url).replace('ALIAS', `http://localhost:${app.port}`).replace('PROXY', proxy.url);
    expect(await send(proxy, '/')).toMatchObject({ status: 303, headers: { location: fill(mapped) } });
  });

  test('reaches only its target, whatever the request line names', async () => {
    const [app, other] = [await startLedger(), await startLedger()];
    const proxy = await openProxy({ target: app.url });
    await send(proxy, `${other.url}/a`);
    await send(proxy, `//127.0.0.1:${other.port}/b`);
    expect(await dial(proxy, `CONNECT 127.0.0.1:${other.port} HTTP/1.1`).all).toMatch(/^HTTP\/1.1 405/);
    expect([app.arrivals.length, other.sockets.length]).toEqual([2, 0]);
  });

  test('speaks TLS to an https target', async () => {
    const app = await startLedger();
    const got = await send(await openProxy({ target: `https://127.0.0.1:${app.port}` }), '/');
    expect(got).toMatchObject({ status: 502, text: expect.stringContaining('SSL') });
  });

  test('refuses to start on a bad target, or as its own target', async () => {
    await expect(startProxy({ target: 'localhost:3000' })).rejects.toThrow('must be an http or https URL');
    const { port, url, close } = await startProxy();
    await close();
    await expect(startProxy({ port, target: url })).rejects.toThrow('the proxy itself');
  });
});
