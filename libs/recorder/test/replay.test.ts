import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { replay, toCurl } from '../src/recording.js';
import { JSON_TYPE, recording } from './recorder.js';

async function shop() {
  const arrivals = [];
  const next = { status: 200, body: '{}' };
  const running = await recording(async (request, response) => {
    arrivals.push({ url: request.url, headers: { ...request.headers, connection: '' }, body: await buffer(request) });
    response.writeHead(next.status, JSON_TYPE).end(next.body);
  });
  return { ...running, arrivals, next };
}

test('the same bytes are sent again, and the change is reported', async () => {
  const { call, store, arrivals, next } = await shop();
  Object.assign(next, { status: 500, body: '{"error":"boom","id":9007199254740993}' });
  const { trace } = await call('/pay?n=%2F', {
    body: Buffer.concat([Buffer.of(0xff), randomBytes(8)]),
    headers: { 'X-Note': 'caf\xe9' },
  });
  Object.assign(next, { status: 200, body: '{"id":9007199254740992}' });
  const report = await replay(store, trace.id);
  expect(arrivals[1]).toEqual(arrivals[0]);
  expect(report).toMatchObject({ transition: '500 -> 200', resolved: true, driftRemaining: [] });
  expect(report.diff).toEqual([
    { field: '$.error', before: '"boom"' },
    { field: '$.id', before: '9007199254740993', after: '9007199254740992' },
  ]);
  expect(store.traces.list({ replayed: true }).traces).toMatchObject([{ id: report.id, replayedFrom: trace.id }]);
});

test('masks are refused by name, and fresh values are sent but not stored', async () => {
  const { call, store, arrivals } = await shop();
  const headers = {
    ...JSON_TYPE,
    'Content-Encoding': 'gzip',
    Authorization: 'Bearer first-token',
    Cookie: 'sid=first-cookie',
  };
  const { trace } = await call('/in?api_key=first-key', { headers, body: gzipSync('{"password":"first-password"}') });
  await expect(replay(store, trace.id)).rejects.toThrow(
    'header.authorization, cookie.sid, body.password, query.api_key',
  );
  expect(arrivals).toHaveLength(1);

  const secrets = {
    'header.authorization': 'fresh-1',
    'cookie.sid': 'fresh-2',
    'body.password': 'fresh-"é',
    'query.api_key': 'fresh-&',
  };
  const { id } = await replay(store, trace.id, { secrets });
  expect(arrivals[1]).toMatchObject({
    url: '/in?api_key=fresh-%26',
    headers: { authorization: 'Bearer fresh-1', cookie: 'sid=fresh-2' },
  });
  expect(JSON.parse(String(gunzipSync(arrivals[1].body)))).toEqual({ password: 'fresh-"é' });
  expect(JSON.stringify(store.traces.get(id))).not.toContain('fresh-');
});

test.for([
  ['Authorization', 'Bearer first-token', 'header.authorization', 'bearer fresh-1', 'Bearer fresh-1'],
  ['Authorization', 'Basic YW5uOm9sZA==', 'header.authorization', 'Basic YW5uOm5ldw==', 'Basic YW5uOm5ldw=='],
  ['Cookie', 'sid=first-cookie', 'cookie.sid', 'sid=fresh-2', 'sid=fresh-2'],
])('a fresh value may be the whole of %s: %s', async ([name, first, field, fresh, sent]) => {
  const { call, store, arrivals } = await shop();
  const { trace } = await call('/', { headers: { [name]: first } });
  const { id } = await replay(store, trace.id, { secrets: { [field]: fresh } });
  expect(arrivals[1].headers[name.toLowerCase()]).toBe(sent);
  expect(JSON.stringify(store.traces.get(id))).not.toMatch(/fresh-|YW5u/);
});

test('a cut body is refused until it is overridden, and a header is replaced in any case', async () => {
  const { call, store, arrivals } = await shop();
  const { trace } = await call('/', { body: 'x'.repeat(17_000), headers: { 'X-Mode': 'a', 'X-Api-Key': 'some-key' } });
  await expect(replay(store, trace.id)).rejects.toThrow(/body was cut/);
  await expect(replay(store, trace.id, { body: '', headers: [['X-Mode', 'a\r\nX: b']] })).rejects.toThrow(
    /Nothing was sent/,
  );
  await replay(store, trace.id, {
    body: 'short',
    headers: [
      ['x-mode', 'b'],
      ['X-API-KEY', ''],
    ],
  });
  expect(arrivals[1]).toMatchObject({ body: Buffer.from('short'), headers: { 'x-mode': 'b', 'content-length': '5' } });
  expect(arrivals[1].headers).not.toHaveProperty('x-api-key');
});

test('an injected failure, remaining drift and a dead upstream are not fixes', async () => {
  const { call, store, arm, next, app } = await shop();
  await arm({ fault: 'status', first: 1 });
  expect(await replay(store, (await call('/')).trace.id)).toMatchObject({ transition: '503 -> 200', resolved: false });
  next.status = 500;
  const { trace } = await call('/');
  Object.assign(next, { status: 200, body: '{"a":' });
  expect(await replay(store, trace.id)).toMatchObject({
    resolved: false,
    driftRemaining: [{ kind: 'unexpected_body' }],
  });
  await app.stop();
  await expect(replay(store, trace.id)).rejects.toMatchObject({ code: 'upstream_unreachable' });
});

test.each([`@file it's $(echo no) "so"`, Buffer.of(0xff, 0, 13, 10)])(
  'a curl command keeps %j as data',
  async (body) => {
    const { call, arrivals } = await shop();
    const { trace } = await call("/a[1]?q='x'", { body, headers: { 'X-Note': "'; echo no" } });
    await promisify(execFile)('sh', ['-c', toCurl(trace)], { env: { PATH: process.env.PATH } });
    expect(arrivals[1]).toMatchObject({
      url: "/a[1]?q='x'",
      body: Buffer.from(body),
      headers: { 'x-note': "'; echo no" },
    });
  },
);

test('a new time and id in the reply are shown, and do not spoil a fix', async () => {
  const { call, store, next } = await shop();
  Object.assign(next, { status: 500, body: '{"at":"2026-01-01T00:00:00Z","request":"a1"}' });
  const { trace } = await call('/');
  Object.assign(next, { status: 200, body: '{"at":"2026-01-01T00:00:09Z","request":"b2"}' });
  expect(await replay(store, trace.id)).toMatchObject({
    resolved: true,
    diff: [{ field: '$.at' }, { field: '$.request' }],
  });
});

test('a secret number is sent again as a number, and a secret text as text', async () => {
  const { call, store, arrivals } = await shop();
  const bodyWith = (cvv, otp, token) => JSON.stringify({ cvv, otp, inner: JSON.stringify({ token }) });
  const { trace } = await call('/pay', { headers: JSON_TYPE, body: bodyWith(123, '456', 789) });
  const secrets = { 'body.cvv': '321', 'body.otp': '654', 'body.token': '987' };
  await expect(replay(store, trace.id, { secrets: { ...secrets, 'body.cvv': '1,"a":2' } })).rejects.toThrow(
    /body.cvv was sent as a JSON number/,
  );
  await replay(store, trace.id, { secrets });
  expect(arrivals.map(({ body }) => String(body))).toEqual([bodyWith(123, '456', 789), bodyWith(321, '654', 987)]);
});
