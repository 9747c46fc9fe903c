import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, workspace } from './cli.js';

async function startService() {
  const service = { status: 200, body: { total: 1 }, seen: [], url: '' };
  const server = createServer((request, response) => {
    service.seen.push(request.headers);
    response.writeHead(service.status, { 'Content-Type': 'application/json' }).end(JSON.stringify(service.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(service, { url: `http://127.0.0.1:${server.address().port}` });
}

async function recording() {
  const [cli, service] = [workspace(), await startService()];
  await cli.run(['proxy', 'settings', 'latency_spike_threshold_ms', '0']);
  const proxy = cli.start(['proxy', 'start', '--target', service.url, '--json']);
  const { url } = await eventually(() => JSON.parse(proxy.output.stdout));
  async function call(path, headers?) {
    const reply = await fetch(url + path, { headers });
    await reply.text();
    return { status: reply.status, id: reply.headers.get('x-onceover-trace-id') };
  }
  return { ...cli, service, proxy, url, call };
}

test('a failure is recorded, shown and replayed, and the proxy is stopped from another process', async () => {
  const { service, call, json, run, proxy, url } = await recording();
  service.status = 500;
  const { id } = await call('/orders/1', { Authorization: 'Bearer old-token-1' });
  expect(await json(['traces', 'show', id])).toMatchObject({ code: 0, id, status: 500 });
  expect(await json(['traces', 'list', '--status', '5xx', '--since', '1h'])).toMatchObject({
    total: 1,
    traces: [{ id }],
  });
  expect(await run(['replay', id])).toMatchObject({ code: 2, stderr: expect.stringContaining('header.authorization') });

  service.status = 200;
  const replayed = await run(
    ['replay', id, '--secrets', 'header.authorization=FRESH', '--header', 'Accept: a/b, c/d'],
    { FRESH: 'new-token' },
  );
  expect(replayed).toMatchObject({ code: 0, stdout: expect.stringContaining('500 -> 200') });
  expect(service.seen.at(-1)).toMatchObject({ authorization: 'Bearer new-token', accept: 'a/b, c/d' });
  expect(await json(['proxy', 'status'])).toMatchObject({ proxies: [{ url }], traces: 2, lost: 0 });
  expect(await json(['proxy', 'stop'])).toMatchObject({ stopped: [{ url }] });
  expect((await proxy.ended).code).toBe(0);
});

test('drift check fails on a change, by the baseline or by its export, and passes once that is accepted', async () => {
  const { service, call, json, run, write } = await recording();
  expect(await json(['drift', 'check'])).toMatchObject({ code: 2, error: { code: 'no_traffic' } });
  await call('/orders/1');
  await run(['drift', 'accept']);
  write('api.json', (await run(['drift', 'openapi', '--upstream', service.url])).stdout);
  expect(await json(['drift', 'check', '--openapi', 'api.json'])).toMatchObject({ code: 0, checked: 1 });
  service.body = { total: '1' };
  await call('/orders/2');
  const failed = { code: 1, findings: [{ kind: 'type_mismatch', route: '/orders/{orderId}', field: '$.total' }] };
  expect(await json(['drift', 'check', '--ignore', 'latency_regression'])).toMatchObject(failed);
  expect(await json(['drift', 'check', '--openapi', 'api.json'])).toMatchObject(failed);
  await run(['drift', 'accept']);
  await call('/orders/3');
  expect((await run(['drift', 'check', '--ignore', 'latency_regression'])).code).toBe(0);
});

test('a chaos rule is in force when its command returns, and SIGTERM stores everything', async () => {
  const { call, json, run, proxy, write } = await recording();
  await run(['chaos', 'add', 'status', '--route', '/orders', '--status', '429']);
  expect((await call('/orders/1')).status).toBe(429);
  expect(await json(['chaos', 'list'])).toMatchObject({ rules: [{ hits: 1, active: true }] });
  await run(['chaos', 'clear']);
  const answers = await Promise.all(Array.from({ length: 50 }, () => call('/orders/1')));
  proxy.child.kill('SIGTERM');
  expect(answers.every(({ status }) => status === 200)).toBe(true);
  expect((await proxy.ended).code).toBe(0);
  write('all.har', (await run(['traces', 'export'])).stdout);
  expect(await json(['proxy', 'clear'])).toMatchObject({ traces: 51 });
  expect(await json(['traces', 'import', 'all.har'])).toMatchObject({ imported: 51 });
});

test('a store that cannot grow leaves traffic whole, and every record is stored or counted', async () => {
  const [{ home, json }, service] = [workspace(), await startService()];
  service.body = { text: 'a b '.repeat(3000) };
  const bin = fileURLToPath(new URL('../bin/onceover.js', import.meta.url));
  const argv = [process.execPath, bin, 'proxy', 'start', '--target', service.url, '--json'];
  const child = spawn('sh', ['-c', 'ulimit -f 1000; exec "$@"', 'sh', ...argv], { env: { ONCEOVER_HOME: home } });
  const ended = once(child, 'close');
  onTestFinished(async () => void (child.kill(), await ended));
  const { url } = JSON.parse(await once(child.stdout, 'data'));
  for (let turn = 0; turn < 150; turn++) expect(await (await fetch(url)).json()).toEqual(service.body);
  const { traces, lost } = await json(['proxy', 'status']);
  expect([lost > 0, traces + lost]).toEqual([true, 150]);
  child.kill();
  expect((await ended)[0]).toBe(2);
});

test('an HTTPS upstream is recorded and replayed, if its certificate is trusted', async () => {
  const { cwd, start, json } = workspace();
  const making =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=localhost';
  execFileSync('openssl', [...making.split(' '), '-addext', 'subjectAltName=DNS:localhost'], { cwd, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  const server = createTlsServer({ key, cert }, (request, response) => request.pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const trusting = { NODE_EXTRA_CA_CERTS: join(cwd, 'cert') };
  async function proxyUrl(env?) {
    const { output } = start(
      ['proxy', 'start', '--target', `https://localhost:${server.address().port}`, '--json'],
      env,
    );
    return (await eventually(() => JSON.parse(output.stdout))).url;
  }

  const [url, wary] = await Promise.all([proxyUrl(trusting), proxyUrl()]);
  for (const body of ['first', 'second']) expect(await (await fetch(url, { method: 'POST', body })).text()).toBe(body);
  const id = (await fetch(url)).headers.get('x-onceover-trace-id');
  expect(await json(['replay', id], trusting)).toMatchObject({ transition: '200 -> 200' });
  expect(await (await fetch(wary)).text()).toMatch(/self-signed.*NODE_EXTRA_CA_CERTS/);
});

test('the demo tells its five steps', async () => {
  const demo = await workspace().json(['demo', 'recorder']);
  expect(demo).toMatchObject({ code: 0, ok: true, injected: { status: 429 }, replay: { transition: '500 -> 200' } });
  expect(demo.drifted.findings.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['missing_required_field', 'type_mismatch']),
  );
});

test.each([
  [['proxy', 'start', '--target', 'localhost'], /must be an http/],
  [['chaos', 'add', 'latency'], /--latency-ms/],
  [['chaos', 'add', 'status', '--probability', '2'], /from 0 to 1/],
  [['traces', 'list', '--since', 'soon'], /ISO date/],
  [['traces', 'list', '--before', '2026-01-01'], /id of a trace/],
  [['traces', 'list', '--upstream', 'localhost:3000'], /upstream: expected a URL/],
  [['drift', 'accept', '--route', '/nowhere'], /no learned route/],
  [['traces', 'show', 'nothing'], /no trace/],
])('%j names its mistake', async (args, message) => {
  expect(await workspace().run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
