import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, workspace } from '../../cli/test/cli.js';
import { experimentIn, shop } from '../../cli/test/shop.js';
import { install } from '../../hermes/test/host.js';
import { browse } from './browser.js';
import { useTab } from './hermes-tab.js';

const SLOW = { timeout: 240_000 };
const standIn = (name) => fileURLToPath(new URL(`stand-in/${name}`, import.meta.url));

/** The installed plugin, with its real `plugin_api.py` and Node child, under a stand-in for one of Hermes's pages. */
async function hosted(space, entry) {
  const { folder, hermesHome } = await install(space);
  const outfile = join(hermesHome, 'page.js');
  const define = { 'process.env.NODE_ENV': '"production"' };
  await build({ entryPoints: [standIn(entry)], bundle: true, format: 'esm', jsx: 'automatic', define, outfile });
  const server = spawn('python3', [standIn('server.py'), folder, hermesHome], {
    cwd: space.cwd,
    env: { ...process.env, ONCEOVER_HOME: space.home, HERMES_HOME: hermesHome, TMPDIR: space.temporary },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(server, 'close');
  const stop = () => (server.stdin.end(), ended);
  onTestFinished(stop);
  const url = `http://127.0.0.1:${Number(String(await once(server.stdout, 'data')))}/`;
  const call = async (path, input) => {
    const headers = { 'content-type': 'application/json', 'x-hermes-session-token': 'token' };
    const init = { method: 'POST', headers, body: JSON.stringify(input) };
    return (await fetch(`${url}api/plugins/onceover/${path}`, init)).json();
  };
  return { ...(await browse(url)), call, stop };
}

test("the tab runs a case, follows Hermes's theme, and keeps its styles to itself", SLOW, async () => {
  const space = workspace();
  const tab = await hosted(space, 'tab.ts');
  const { page, see, call, stop } = tab;
  await useTab(space, tab, 'tab');
  const look = (own) => ['display', 'padding', 'fontSize'].map((name) => getComputedStyle(own)[name]);
  expect(await page.locator('#own').evaluate(look)).toEqual(['block', '0px', '31px']);
  await page.evaluate("document.documentElement.style.setProperty('--background-base', '#fff')");
  await page.locator('.onceover[data-theme=light]').waitFor();
  expect(await call('tab/run', { cases: ['checkout.yaml'] })).toMatchObject({ error: { code: 'forbidden' } });
  await stop();
  await see('Hermes did not pass the call on');
});

test('Desktop shows runs and experiments, and never starts an app', SLOW, async () => {
  const space = shop();
  const { id, run } = await experimentIn(space);
  await run();
  const { page, see, press, inspect, call } = await hosted(space, 'desktop.tsx');
  await press('Onceover');
  await see('Repair (');
  expect(await page.getByRole('button', { name: /^Run/ }).count()).toBe(0);
  await inspect('desktop');
  await press('Onceover: Open Experiments');
  await see("Today's source REPRODUCED");
  expect(await page.getByRole('button', { name: /^Run/ }).count()).toBe(0);
  await page.getByRole('row', { name: 'restart after commit' }).getByRole('link').click();
  await see('kills the app');

  const { ticket } = await call('tab/experiment.run', { id });
  const refused = { error: { code: 'forbidden', message: expect.stringContaining('never starts an app') } };
  expect(await call('desktop/experiment.run', { id, approve: ticket })).toEqual(refused);
  expect(await call('desktop/runs.start', { case: 'case.yaml' })).toEqual(refused);
});

test("Desktop's pane, chip, palette and card follow the traffic, and the card replays", SLOW, async () => {
  let requests = 0;
  const service = createServer((_, response) => response.end(`${++requests}`)).listen(0, '127.0.0.1');
  onTestFinished(() => void service.close());
  await once(service, 'listening');
  const space = workspace();
  const { page, see, press, inspect, call, stop } = await hosted(space, 'desktop.tsx');
  await see('No traffic yet');
  const { output: proxy } = await call('desktop/proxy.start', { target: `http://127.0.0.1:${service.address().port}` });
  await fetch(`${proxy.url}/orders`, { method: 'POST' });
  await page.locator('aside a.trace', { hasText: '/orders' }).waitFor();
  await call('desktop/chaos.add', { fault: 'reset', route: '/other' });
  await see('Onceover · recording · 1 traced · chaos on');
  await press('Onceover: Remove all chaos rules');
  await see('info: Chaos rules removed: 1.');

  const say = (id) => page.getByLabel('The assistant says').fill(`::onceover-trace{id="${id}"}`);
  await say('<b>../x');
  await see('This card names no trace.');
  await say((await space.json(['traces', 'list'])).traces[0].id);
  await press('Replay');
  await see('Run exactly this?');
  expect(requests).toBe(1);
  await press('Approve and run');
  await see('Replayed: 200 → 200');
  expect(requests).toBe(2);
  await inspect('desktop-card');
  await page.locator('aside a.trace').first().click();
  await see('Response');

  await stop();
  await eventually(() => expect(() => process.kill(proxy.pid, 0)).toThrow());
});
