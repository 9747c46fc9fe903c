import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createTcpServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { commandProxies, guardedLookup, isForbiddenHost, parseTarget, startRecorder } from '../src/recording.js';
import { answering, JSON_TYPE, openStore, recording } from './recorder.js';
import { begin, closed, deferred, dial, listen, send } from './sockets.js';

describe('traffic', () => {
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
});

describe('secrets', () => {
  test('no planted secret is in any stored byte', async () => {
    const planted: string[] = [];
    const secret = () => (planted.push(`s${randomBytes(9).toString('hex')}Z9`), planted.at(-1)!);
    const { call, recorder, everyByte } = await recording((request, response) => {
      const token = secret();
      const headers = {
        ...JSON_TYPE,
        'Content-Encoding': 'br',
        'Set-Cookie': `s=${secret()}`,
        Location: `/in?token=${secret()}`,
      };
      const body = { earlier: token, [token]: 1, id_token: token, nested: JSON.stringify({ apiKey: secret() }) };
      request.resume().on('end', () => response.writeHead(200, headers).end(brotliCompressSync(JSON.stringify(body))));
    });
    const part = (name, value) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
    const typed = (type, body, more = {}) => call('/in', { body, headers: { 'Content-Type': type, ...more } });
    const onlyNamedLater = secret();
    await call(`/reset/${secret()}?api_key=${secret()}&q=${onlyNamedLater}`, {
      headers: {
        Authorization: `bearer ${secret()}`,
        'X-Csrf-Token': secret(),
        Cookie: `any=${secret()}`,
        Referer: `http://localhost/?sig=${secret()}`,
      },
      body: JSON.stringify({ new_password: `a"${secret()}`, token: [onlyNamedLater] }),
    });
    await typed('application/x-www-form-urlencoded', gzipSync(`user=ada&password=${secret()}`), {
      'Content-Encoding': 'gzip',
    });
    await typed('application/xml', `<login><password>${secret()}</password></login>`);
    await typed(
      'multipart/form-data; boundary=b',
      Buffer.from(`${part('file', '\xff\xd8\x00')}${part('password', secret())}--b--`, 'latin1'),
    );
    await typed('application/json', `{"pad":"${'x'.repeat(16_355)}","password":"${secret()}"}`);
    await typed('application/json', Buffer.from(`{"password":"${secret()}"}`, 'utf16le'));
    const opaque = await typed('application/json', `{"x":"${secret()}"}`, { 'Content-Encoding': 'unheard-of' });
    expect(opaque.trace.request.body).toMatchObject({ text: '', omitted: expect.any(String) });
    await recorder.stop();

    const stored = everyByte().toString('latin1');
    const decoded = [...stored.matchAll(/[\w+/]{60,}/g)].flatMap(([run]) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), 'base64')),
    );
    const searched = [stored, ...decoded].join('').replaceAll('\0', '');
    expect(searched).toContain('user=ada');
    expect(planted.filter((value) => searched.includes(value.slice(0, 9)))).toEqual([]);
  });

  test('with auto_redact_headers off, a header is masked only by its look', async () => {
    const { call, store, recorder } = await recording(answering({}));
    store.set('auto_redact_headers', 'off');
    await recorder.sync();
    const { trace } = await call('/', {
      headers: { 'X-Api-Key': 'in-the-clear', Authorization: 'Bearer abcdefghijkl' },
    });
    expect(Object.fromEntries(trace.request.headers)).toMatchObject({
      'X-Api-Key': 'in-the-clear',
      Authorization: expect.stringContaining('[secret:'),
    });
  });
});

describe('drift', () => {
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
});

describe('chaos', () => {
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
});

describe('under stress', () => {
  test('more traffic than the backlog holds is all stored by the time it stops', async () => {
    const { recorder, store } = await recording(
      answering(Array.from({ length: 3000 }, (_, id) => ({ id, at: 'a:b' }))),
    );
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
    const { app, store, recorder } = await recording(answering({}));
    const second = await startRecorder({ target: app.url, store: store.path });
    onTestFinished(async () => void (await second.stop()));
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
});

describe('the target policy, as pure decisions', () => {
  test.each([
    ...[
      '169.254.169.254',
      '0xa9fea9fe',
      '[::ffff:169.254.0.1]',
      'Metadata.Google.Internal.',
      '100.100.100.200',
      '0.0.0.0',
    ],
    ...['[fd00:ec2::254]', '[fe80::1]', '224.0.0.1', '255.255.255.255', '[::]'],
  ])('%s is refused', (host) => expect(() => parseTarget(`http://${host}/`)).toThrow(/never contacted/));

  test.each(['127.0.0.1', '[::1]', '10.1.2.3', 'localhost', 'metadata.example'])('%s is allowed', (host) =>
    expect(isForbiddenHost(host)).toBe(false),
  );

  test.each(['localhost:3000', 'http://a:b@localhost', 'http://localhost/?a'])('%s is no target', (typed) =>
    expect(() => parseTarget(typed)).toThrow(/must be an http/),
  );

  test('every address of a name is judged, and only those are handed on', () => {
    const resolved = (...addresses) => {
      const done = vi.fn();
      guardedLookup((_, __, found) =>
        found(
          null,
          addresses.map((address) => ({ address, family: 4 })),
        ),
      )('shop.test', {}, done);
      return done.mock.calls[0];
    };
    expect(resolved('10.0.0.1')).toEqual([null, '10.0.0.1', 4]);
    expect(resolved('10.0.0.1', '169.254.1.1')).toMatchObject([{ code: 'target_refused' }, []]);
  });
});
