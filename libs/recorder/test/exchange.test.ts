import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { begin, closed, deferred, dial, holdingProxy, openProxy, send, startApp, startLedger } from './sockets.js';

/** One POST, stopped at the proxy. */
async function holdPost(url: string, body: string | Buffer = 'order') {
  const proxy = await holdingProxy();
  const client = send(proxy, `${url}/orders?secret=1`, { body });
  client.catch(() => {});
  return { proxy, client, exchange: await proxy.held };
}

test('pass() works after readBody(), and reports the head first', async () => {
  const app = await startLedger();
  const { client, exchange } = await holdPost(app.url);
  expect([exchange.method, exchange.url.href]).toEqual(['POST', `${app.url}/orders?secret=1`]);
  expect(await exchange.readBody()).toBe(await exchange.readBody());
  const statuses: number[] = [];
  const passage = await exchange.pass({ onReply: ({ status }) => statuses.push(status) });
  expect([statuses, passage.outcome, passage.requestBody.bytes.toString()]).toEqual([[200], 'complete', 'order']);
  expect((await client).text).toBe('saved 1');
});

test('deliver() sends the same bytes as often as asked, even after the client has its answer', async () => {
  const app = await startLedger();
  const { client, exchange } = await holdPost(app.url);
  let sent = 0;
  await Promise.all([1, 2].map(() => exchange.deliver({ onSent: () => sent++ })));
  exchange.answer(await exchange.deliver());
  expect((await client).text).toBe('saved 3');
  await exchange.deliver();
  expect([sent, app.arrivals.map(({ body }) => body.toString())]).toEqual([2, Array(4).fill('order')]);
});

test.each(['answer', 'lose'] as const)('deliver() works after %s(), with no readBody() first', async (action) => {
  const app = await startLedger();
  const { client, exchange } = await holdPost(app.url);
  exchange[action]({ status: 504, headers: [], body: Buffer.alloc(0) });
  await Promise.allSettled([client]);
  await exchange.deliver();
  expect(app.arrivals[0]!.body.toString()).toBe('order');
});

test('a read request can be delivered after its client has gone, but not passed', async () => {
  const app = await startLedger();
  const proxy = await holdingProxy();
  const client = dial(proxy, `POST ${app.url} HTTP/1.1`, 'Host: app', 'Content-Length: 4');
  client.socket.write('late');
  const exchange = await proxy.held;
  await exchange.readBody();
  await closed(client.socket.end());
  expect((await exchange.deliver()).body.toString()).toBe('saved 1');
  expect((await exchange.pass()).outcome).toBe('client_aborted');
  expect(app.arrivals).toHaveLength(1);
});

test('readBody() asks a waiting client for its body, and rejects if that is cut short', async () => {
  const app = await startLedger();
  const proxy = await holdingProxy();
  const outgoing = begin(proxy, app.url, { method: 'POST', headers: { Expect: '100-continue' } });
  const body = (await proxy.held).readBody();
  await once(outgoing, 'continue');
  outgoing.write('half', () => outgoing.destroy());
  await expect(body).rejects.toThrow('aborted');
});

test('a streamed body cannot be delivered again', async () => {
  const { exchange } = await holdPost((await startLedger()).url);
  await exchange.pass();
  await expect(exchange.deliver()).rejects.toThrow('Call readBody() before pass()');
});

test('deliver() rejects when aborted, when the app is down, and once the proxy is closed', async () => {
  const arrived = deferred();
  const app = await startApp(() => arrived.resolve());
  const { proxy, exchange } = await holdPost(app.url);
  const controller = new AbortController();
  const delivery = exchange.deliver({ signal: controller.signal });
  await arrived.promise;
  controller.abort(new Error('enough'));
  await expect(delivery).rejects.toThrow('enough');
  await closed(app.sockets[0]!);

  await app.stop();
  let sent = false;
  await expect(exchange.deliver({ onSent: () => (sent = true) })).rejects.toThrow('ECONNREFUSED');
  expect(sent).toBe(false);

  await proxy.close();
  await expect(exchange.deliver()).rejects.toThrow('closed');
});

test('a delivered reply keeps its coding and framing when it is answered', async () => {
  const wire = gzipSync('ok');
  const app = await startApp((_, response) => response.writeHead(201, { 'Content-Encoding': 'gzip' }).end(wire));
  const { client, exchange } = await holdPost(app.url);
  exchange.answer(await exchange.deliver());
  const headers = { 'content-encoding': 'gzip', 'transfer-encoding': 'chunked' };
  expect(await client).toMatchObject({ status: 201, body: wire, headers });
});

test('answer() corrects a stale length, and a second settlement throws', async () => {
  const app = await startLedger();
  const { client, exchange } = await holdPost(app.url);
  exchange.answer({ status: 504, headers: [['Content-Length', '99']], body: Buffer.from('late') });
  expect(await client).toMatchObject({ status: 504, text: 'late' });
  expect(() => exchange.lose()).toThrow(`Cannot lose() POST ${app.url}/orders: answer() has already settled it.`);
  expect(() => exchange.pass()).toThrow('already settled');
  expect(app.arrivals).toEqual([]);
});

test('lose() is a malformed reply, which no client takes for a stale connection', async () => {
  const app = await startLedger();
  const { client, exchange } = await holdPost(app.url);
  await exchange.deliver();
  exchange.lose();
  await expect(client).rejects.toMatchObject({ code: 'HPE_UNEXPECTED_CONTENT_LENGTH' });
  expect(app.arrivals).toHaveLength(1);
});

test('lose() is not turned into a reset by an unread body', async () => {
  const { client, exchange } = await holdPost((await startLedger()).url, Buffer.alloc(8_000_000));
  exchange.lose();
  await expect(client).rejects.toMatchObject({ code: 'HPE_UNEXPECTED_CONTENT_LENGTH' });
});

test('reset() is a TCP reset', async () => {
  const { client, exchange } = await holdPost((await startLedger()).url);
  exchange.reset();
  await expect(client).rejects.toMatchObject({ code: 'ECONNRESET', syscall: 'read' });
});

test('a handler that throws gives a 502', async () => {
  const app = await startLedger();
  const proxy = await openProxy({ handle: () => Promise.reject(new Error('bad rule')) });
  expect(await send(proxy, app.url)).toMatchObject({ status: 502, text: 'Onceover proxy: bad rule\n' });
});

test('an answer that cannot be written gives a 502', async () => {
  const { client, exchange } = await holdPost((await startLedger()).url);
  expect(() => exchange.answer({ status: 200, headers: [['X', 'a\nb']], body: Buffer.alloc(0) })).toThrow();
  expect((await client).status).toBe(502);
});

test('the proxy sets no idle time-out on a connection', async () => {
  const app = await startLedger();
  const received = await dial(await openProxy(), `GET ${app.url} HTTP/1.1`, 'Host: app').until('saved');
  expect(received).not.toMatch(/timeout/i);
});
