import { expect, test } from 'vitest';
import { eventually, workspace } from '../../cli/test/cli.js';
import { host, isRunning, serve } from './host.js';

const get = async (url) => (await fetch(url)).json();

async function end(hermes, signal = 'SIGKILL') {
  const [pid] = hermes.children();
  process.kill(pid, signal);
  await eventually(() => expect(isRunning(pid)).toBe(false));
}

test.each(['SIGKILL', 'SIGTERM'])('after %s, proxies and the lease come back with no call', async (signal) => {
  const space = workspace();
  const hermes = await host(space, { settings: { instance_name: 'ada' } });
  const target = await serve(() => 'tea');
  const stopped = (await hermes.call('proxy_start', { target })).data;
  const { url, port } = (await hermes.call('proxy_start', { target })).data;
  await space.run(['proxy', 'stop', '--port', String(stopped.port)]);
  await hermes.slash('here');
  const { epoch } = (await space.json(['lease', 'status'])).lease;
  await end(hermes, signal);

  await eventually(async () => expect(await get(url)).toBe('tea'));
  await eventually(async () =>
    expect((await space.json(['lease', 'status'])).lease).toMatchObject({ active: true, epoch: epoch + 1 }),
  );
  expect(await hermes.call('proxy_status')).toMatchObject({
    notice: expect.stringContaining(`port ${port} is back`),
    data: { proxies: [{ url }] },
  });
  expect((await hermes.call('proxy_status')).notice).toBeUndefined();
  expect(await hermes.slash('leave')).toBe('This Hermes has left.');
});

test('stops restarting a process that keeps ending, and says when a port was taken meanwhile', async () => {
  const hermes = await host(workspace());
  const { url, port } = (await hermes.call('proxy_start', { target: await serve(() => 'tea') })).data;
  for (let round = 0; round < 3; round++) {
    await end(hermes);
    await eventually(() => expect(hermes.children()).toHaveLength(1));
  }
  await end(hermes);
  await serve(() => 'another', port);
  expect(await hermes.slash('status')).toMatch(/is gone: Port \d+ is taken/);
  expect(await get(url)).toBe('another');
});

test('emits masked events for traces and drift', async () => {
  const hermes = await host(workspace());
  const target = await serve(({ url }) => ({ total: url.includes('odd') ? 'free' : 5 }));
  const { url } = (await hermes.call('proxy_start', { target })).data;
  for (let round = 0; round < 40; round++) await get(`${url}/orders`);
  await get(`${url}/orders?odd&token=hunter2hunter2`);
  const [{ id }] = (await hermes.call('traces_list', { drifted: true, path: 'odd' })).data.traces;
  const { events } = await hermes.act('seen');
  expect(events).toContainEqual([
    'contract.drift',
    expect.objectContaining({
      id,
      findings: expect.arrayContaining([expect.objectContaining({ field: expect.stringContaining('total') })]),
    }),
  ]);
  const captured = events.filter(([name]) => name === 'trace.captured');
  expect(captured.reduce((sum, [, { skipped }]) => sum + 1 + skipped, 0)).toBe(41);
  expect(JSON.stringify(events)).not.toContain('hunter2');
});
