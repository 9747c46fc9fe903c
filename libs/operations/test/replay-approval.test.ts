import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { invoke, OPERATIONS } from '../src/index.js';
import { Tickets } from '../src/plans/tickets.js';

test("a model's replay sends nothing until that very request is approved, or local replay is allowed", async () => {
  const home = mkdtempSync(join(tmpdir(), 'replay-'));
  vi.stubEnv('ONCEOVER_HOME', home).stubEnv('SHOP_TOKEN', 'fresh-token');
  let arrivals = 0;
  const app = createServer((_, response) => response.end(String(++arrivals)));
  await once(app.listen(0, '127.0.0.1'), 'listening');
  const tickets = new Tickets();
  const call = (name, input, caller = 'model') =>
    invoke(OPERATIONS[name], input, { caller, tickets, cwd: home, signal: new AbortController().signal, emit() {} });
  onTestFinished(async () => {
    await call('proxy.stop', {});
    app.close().closeAllConnections();
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const { url } = await call('proxy.start', { target: `http://127.0.0.1:${app.address().port}` });
  const id = (await fetch(`${url}/pay`, { method: 'POST', body: 'one' })).headers.get('x-onceover-trace-id');

  const { code, plan } = await call('replay', { id }).catch((error) => error);
  expect([code, plan.title]).toEqual(['approval_required', 'Replay POST /pay']);
  await expect(call('replay', { id, approve: plan.digest })).rejects.toThrow(/Nothing ran/);
  await expect(call('replay', { id, body: 'two', approve: tickets.issue(plan.digest) })).rejects.toThrow(/Nothing ran/);
  await expect(call('chaos.add', { fault: 'duplicate' })).rejects.toMatchObject({ code: 'forbidden' });
  const allow = { name: 'allow_local_replay', value: 'on' };
  await expect(call('proxy.settings', allow)).rejects.toMatchObject({ code: 'forbidden' });
  expect(arrivals).toBe(1);

  await call('replay', { id, approve: tickets.issue(plan.digest) });
  await call('proxy.settings', allow, 'person');
  await call('replay', { id });
  await expect(call('replay', { id, secrets: ['body.value=SHOP_TOKEN'] })).rejects.toThrow(/needs approval/);
  expect(arrivals).toBe(3);
});
