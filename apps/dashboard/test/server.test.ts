import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { eventually, workspace } from '../../cli/test/cli.js';
import { dashboardIn } from './dashboard.js';

test('answers only its own page, with the token', async () => {
  const space = workspace();
  const { url, port, token, call, child, ended } = await dashboardIn(space);
  const authorization = `Bearer ${token}`;
  const statusOf = (headers, path = '/api/traces.list', method = 'POST') =>
    new Promise((resolve, reject) =>
      request({ host: '127.0.0.1', port, path, method, headers }, (reply) => resolve(reply.resume().statusCode))
        .on('error', reject)
        .end(),
    );
  expect(await statusOf({ authorization })).toBe(200);
  expect(await statusOf({ authorization, host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
  expect(await statusOf({})).toBe(401);
  expect(await statusOf({ authorization: 'Bearer wrong' })).toBe(401);
  expect(await statusOf({ authorization, host: `shop.test:${port}` })).toBe(403);
  expect(await statusOf({ host: `shop.test:${port}` }, '/', 'GET')).toBe(403);
  for (const origin of ['null', 'http://shop.test', `http://127.0.0.1:${port + 1}`])
    expect(await statusOf({ authorization, origin })).toBe(403);
  expect(await statusOf({ authorization }, '/api/traces.list', 'GET')).toBe(405);
  expect(await statusOf({}, '/../package.json', 'GET')).toBe(404);

  const page = await fetch(url);
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'; script-src 'self';");
  expect(await page.text()).not.toContain(token);

  expect(await call('traces.list')).toMatchObject({ http: 200, total: 0, traces: [] });
  expect(await call('constructor')).toMatchObject({ http: 404 });
  expect(await call('run', { cases: ['case.yaml'] })).toMatchObject({ http: 403 });
  expect(await call('traces.list', '{')).toMatchObject({ http: 400, error: { code: 'bad_input' } });
  expect(await call('traces.list', { limit: 0 })).toMatchObject({ http: 400, error: { code: 'bad_input' } });
  expect(await call('traces.list', { text: 'x'.repeat(2 ** 20) })).toMatchObject({ http: 413 });

  expect(await space.json(['dashboard', '--port', `${port}`])).toMatchObject({
    code: 2,
    error: { code: 'port_unusable' },
  });
  child.kill('SIGINT');
  expect((await ended).code).toBe(0);
});

test('runs a plan once for its ticket, and never for a declined, changed or unapproved one', async () => {
  const space = workspace();
  const mark = join(space.cwd, 'mark');
  const writeCase = (item) =>
    space.write(
      'case.yaml',
      JSON.stringify({
        app: { start: ['node', '-e', "require('fs').writeFileSync('mark', '')"] },
        state: { sqlite: '{data}/shop.db' },
        journey: [{ request: { path: '/orders', json: { item } } }],
      }),
    );
  writeCase('tea');
  const { call } = await dashboardIn(space);
  const start = (approve) => call('runs.start', { case: 'case.yaml', approve });
  const refused = { http: 428, error: { code: 'approval_mismatch' } };

  const { plan, planText, ticket: declined } = await start();
  expect(planText).toContain('writeFileSync');
  expect(await start(plan.digest)).toMatchObject(refused);
  await call('plans.decline', { ticket: declined });
  expect(await start(declined)).toMatchObject(refused);
  const { ticket: outdated } = await start();
  writeCase('coffee');
  expect(await start(outdated)).toMatchObject(refused);
  expect(existsSync(mark)).toBe(false);

  const { ticket } = await start();
  expect(await start(ticket)).toMatchObject({ http: 200, verdict: 'ERROR' });
  expect(existsSync(mark)).toBe(true);
  expect(await start(ticket)).toMatchObject(refused);
});

test('ends the app of a run, and its folder, when it is stopped', async () => {
  const space = workspace();
  const script = "require('fs').writeFileSync(`pid-${process.pid}`, ''); setInterval(() => {}, 1000)";
  const journey = [{ request: { path: '/orders', json: {} } }];
  space.write(
    'case.yaml',
    JSON.stringify({ app: { start: ['node', '-e', script] }, state: { sqlite: '{data}/a.db' }, journey }),
  );
  const { call, child, ended } = await dashboardIn(space);
  const { ticket } = await call('runs.start', { case: 'case.yaml' });
  const cut = call('runs.start', { case: 'case.yaml', approve: ticket }).catch(() => {});
  const pids = () => readdirSync(space.cwd).flatMap((name) => /^pid-(\d+)$/.exec(name)?.[1] ?? []);
  await eventually(() => expect(pids()).not.toEqual([]));
  child.kill('SIGTERM');
  expect((await ended).code).toBe(0);
  await cut;
  for (const pid of pids()) await eventually(() => expect(() => process.kill(Number(pid), 0)).toThrow());
  await eventually(() => expect(readdirSync(space.temporary)).toEqual([]));
});

test('ships under 250 KB of gzipped script', () => {
  const folder = new URL('../dist/', import.meta.url);
  const scripts = readdirSync(folder).filter((name) => name.endsWith('.js'));
  expect(scripts).toHaveLength(1);
  expect(gzipSync(readFileSync(new URL(scripts[0], folder))).length).toBeLessThan(250_000);
});
