import { randomBytes } from 'node:crypto';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { answering, JSON_TYPE, recording } from './recorder.js';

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
  await typed('application/msgpack', Buffer.from(`\x81\xa8password\xb5${secret()}`, 'latin1'));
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

test('a token that a route hands out is masked before its first use', async () => {
  const key = randomBytes(20).toString('hex');
  const { call, recorder, everyByte } = await recording(answering({ key }));
  await call('/auth/login/', { body: '{}' });
  await recorder.stop();
  expect(everyByte().includes(key)).toBe(false);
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

test('a secret is masked under any usual name, and whatever its JSON type', async () => {
  const fresh = () => `s${randomBytes(9).toString('hex')}`;
  const named = (...names) => Object.fromEntries(names.map((name) => [name, fresh()]));
  const headers = named('X-Amz-Security-Token', 'X-Goog-Api-Key', 'X-Hub-Signature-256', 'Stripe-Signature');
  const fields = named('token', 'apiKey', 'accessToken', 'private_key', 'client_secret');
  const [inList, inObject, number] = [fresh(), fresh(), 73_519_046_281];
  const { call, recorder, everyByte } = await recording(answering({}));
  const body = JSON.stringify({ ...fields, password: number, api_key: [inList], secret: { a: inObject } });
  const { trace } = await call('/', { headers: { ...JSON_TYPE, ...headers }, body });
  expect(JSON.parse(trace.request.body.text)).toHaveProperty('secret.a');
  await recorder.stop();
  const stored = everyByte();
  const planted = [...Object.values({ ...headers, ...fields }), inList, inObject, `${number}`];
  expect(planted.filter((value) => stored.includes(value))).toEqual([]);
});
