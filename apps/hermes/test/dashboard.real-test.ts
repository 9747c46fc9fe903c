import { expect, onTestFinished, test } from 'vitest';
import { freePort, workspace } from '../../cli/test/cli.js';
import { browse } from '../../dashboard/test/browser.js';
import { useTab } from '../../dashboard/test/hermes-tab.js';
import { patiently, realHermes } from './real-hermes.js';

test('the tab works in the web dashboard, which must have been built', async () => {
  const space = workspace();
  const hermes = await realHermes(space, [].values());
  const port = await freePort();
  const serving = hermes.run('dashboard', '--port', port, '--no-open', '--skip-build');
  const ended = serving.catch((error) => error);
  onTestFinished(() => (serving.child.kill(), ended));
  const url = `http://127.0.0.1:${port}/`;
  await Promise.race([serving, patiently(() => fetch(url))]);
  expect((await fetch(`${url}api/plugins/onceover/tab/runs.list`, { method: 'POST' })).status).toBe(401);

  const tab = await browse(url, { isOurs: false });
  await tab.follow('Onceover');
  await useTab(space, tab, 'hermes');
});
