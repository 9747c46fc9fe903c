import { once } from 'node:events';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HermesStore } from '../../../libs/transcript/test/hermes-store.js';
import { eventually, exampleText, workspace } from '../../cli/test/cli.js';
import { CASE, experimentIn, REPAIRS, shop, writeShop } from '../../cli/test/shop.js';
import { host } from '../../hermes/test/host.js';
import { pageIn } from './dashboard.js';
import { heldCase } from './held-case.js';

const MARKUP = '<b id="markup">bold</b>';
const SLOW = { timeout: 240_000 };

test('gives the next command in every empty view, and says what is wrong', SLOW, async () => {
  const { page, see, follow, inspect, child, url } = await pageIn(workspace());
  await see('onceover demo');
  await inspect('empty');
  const commands = {
    Experiments: 'onceover experiment prepare',
    Traffic: 'onceover proxy start',
    Agents: 'onceover lease run',
    Transcripts: 'HERMES_HOME=',
  };
  for (const [view, command] of Object.entries(commands)) {
    await follow(view);
    await see(command);
  }
  await page.goto(new URL('#/runs?id=nothing', url).href);
  await see('No run "nothing"');
  await page.goto(new URL('#token=wrong', url).href);
  await see('The token is missing or out of date');
  child.kill();
  await see('The dashboard has stopped');
});

test('runs a case after approval, and opens on its first finding', SLOW, async () => {
  const space = workspace();
  space.write('checkout.yaml', exampleText('checkout-broken'));
  const { page, see, press, inspect, call } = await pageIn(space);
  await page.getByLabel('Case file').fill('checkout.yaml');
  await press('Run');
  await see('Run exactly this?');
  await inspect('plan');
  await press('Decline');
  expect((await call('runs.list')).runs).toEqual([]);

  await press('Run');
  await press('Approve and run');
  await see(/Running: \d+ of \d+ scenarios/);
  await see('Repair (');
  const opened = page.locator('.cell[aria-current=true]');
  expect(await opened.textContent()).toBe('FAIL');
  expect(await page.getByRole('list', { name: 'Sequence' }).textContent()).toMatch(/sends POST \/orders.*Fault: /);
  const steps = await page.getByRole('list', { name: 'Sequence' }).locator('li > span').allTextContents();
  expect(steps.filter((step) => step.includes(', to '))).toEqual([
    'Client, to App, sends POST /orders',
    'App, to Proxy, answers 201',
    'Proxy, to Client, Fault: loses the reply',
    'Client, to App, sends POST /orders again',
    'App, to Client, answers 201',
  ]);
  await see('Rows at the fault');
  await see('+ found');
  await see('--faults after_commit');
  await page
    .getByRole('img')
    .first()
    .evaluate((image) => image.decode());
  await inspect('run');
  await page.getByText('judged by rules').scrollIntoViewIfNeeded();
  await inspect('run-end');

  for (const cell of await page.locator('a.cell').all()) {
    await cell.click();
    await see(await cell.getAttribute('title'));
    expect(await page.locator('.sequence .fault').count()).toBeGreaterThan(0);
  }
  await page.locator('a.cell').nth(1).press('ArrowLeft');
  await see('before delivery on POST /orders');
  await page.reload();
  await see('before delivery on POST /orders');
});

test('fills in the matrix of a run from a terminal, and forgets one that was killed', SLOW, async () => {
  const space = workspace();
  space.write('checkout.yaml', exampleText('checkout-broken'));
  const { page, see, inspect, call } = await pageIn(space);
  await see('No runs yet');
  const { child, ended } = space.start(['run', 'checkout.yaml']);
  const [live] = await Promise.all([
    eventually(async () => {
      const [underWay] = (await call('runs.list')).live;
      expect(underWay.cells.map(({ verdict }) => verdict)).toContain('FAIL');
      return underWay;
    }),
    see(/Running: \d+ of 10 scenarios/),
  ]);
  await ended;
  await see('Repair (');
  expect(child.exitCode).toBe(1);
  expect(readdirSync(join(space.home, 'live'))).toEqual([]);

  // What a process leaves behind when it is killed.
  const left = join(space.home, 'live', 'left.json');
  writeFileSync(left, JSON.stringify(live));
  utimesSync(left, new Date(2100, 0), new Date(2100, 0));
  await see('Found so far');
  await page.locator('.cell.waiting').first().waitFor();
  await inspect('live');
  utimesSync(left, 0, 0);
  await see('Repair (');
  expect(readdirSync(join(space.home, 'live'))).toEqual([]);
});

test("audits the conversation that asked for an experiment's run, with nothing typed", SLOW, async () => {
  const space = shop();
  const held = heldCase(space, CASE);
  space.write('case.yaml', held.text);
  const { id, run } = await experimentIn(space);
  const store = new HermesStore(join(space.cwd, 'hermes'));
  onTestFinished(() => void store.database.close());
  space.write('.git/info/exclude', 'hermes\n');
  store.session('s1');
  store.use('s1', 'terminal', { command: 'sed -i s/a/b/ dist/checkout.js' }, { output: '', exit_code: 0 });
  const { see, follow } = await pageIn(space);
  await follow('Experiments');
  await see('No agent asked for these runs');
  const hermes = await host(space);
  const asked = hermes.call('experiment_run', { id }, true);
  await see('Learning from');
  held.release();
  await asked;
  await see('What run 1 proved then');
  await see('sed -i');
  await run();
  await see('Stored run 2');
  await see('sed -i');
});

test("keeps today's status apart from what a run proved", SLOW, async () => {
  const space = shop();
  const { id, run } = await experimentIn(space);
  await run();
  writeShop(space.cwd, REPAIRS.durable);
  const store = new HermesStore(join(space.cwd, 'hermes'));
  onTestFinished(() => void store.database.close());
  space.write('.git/info/exclude', 'hermes\n');
  store.session('s');
  store.use('s', 'terminal', { command: 'sed -i s/a/b/ dist/checkout.js' }, { output: '', exit_code: 0 });
  const { page, see, press, follow, inspect } = await pageIn(space);
  await follow('Experiments');
  await see("Today's source STALE");
  await press('Run again');
  await press('Approve and run');
  await see("Today's source VERIFIED");
  await see('Before: run 1 FAIL');
  await see('After: run 2 PASS');
  await see(/^\+.*"repaired"/);
  await inspect('experiment');
  await page.getByLabel('Hermes session').fill('s');
  await press('Audit');
  await see('sed -i');
  await page.getByText('Read the conversation').scrollIntoViewIfNeeded();
  await inspect('audit');

  await press('Watch');
  await see('Stop watching');
  await press('Export');
  await see('The bundle is at');
  expect(readFileSync(join(space.home, 'exports', `${id}.json`), 'utf8')).toContain('/orders');
  writeShop(space.cwd, REPAIRS.inMemory);
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await see("Today's source STALE");
  await see('What run 2 proved then VERIFIED');
});

test('records, inspects, replays and breaks traffic', SLOW, async () => {
  let price = 250;
  let requests = 0;
  const service = createServer((_, response) => {
    requests++;
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ name: MARKUP, price }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void service.close());
  await once(service, 'listening');
  const { page, see, press, follow, inspect, call, child, ended } = await pageIn(workspace());
  await follow('Traffic');
  await follow('Proxies');
  await page.getByLabel('Target').fill(`http://127.0.0.1:${service.address().port}`);
  await press('Start proxy');
  await see('Send traffic to');
  await inspect('proxies');
  const [{ url }] = (await call('proxy.status')).proxies;
  const get = async (path) => (await fetch(url + path)).status;

  await follow('Traces');
  for (let item = 1; item <= 12; item++) await get(`/items/${item}`);
  price = 'free';
  await get('/items/99?page=2&sort=name');
  await page.getByRole('link', { name: '/items/99?page=2&sort=name drift' }).click();
  await see(/^page=2\ssort=name$/);
  await see('<b id=');
  expect(await page.locator('#markup').count()).toBe(0);
  price = 250;
  await press('Replay');
  await see('Run exactly this?');
  expect(requests).toBe(13);
  await press('Approve and run');
  await see('Replayed: 200 → 200');
  expect(await page.getByRole('row', { name: 'price' }).textContent()).toMatch(/free.*250/);
  await inspect('traffic');
  await page.getByLabel('Search').fill('items/12');
  await press('Search');
  await expect.poll(() => page.locator('a.trace').count(), { timeout: 60_000 }).toBe(1);

  await follow('Chaos rules');
  await press('Add rule');
  await see('status 503');
  await page.locator('button:enabled', { hasText: 'Add rule' }).waitFor();
  expect(await get('/items/1')).toBe(503);
  await inspect('chaos');
  await press('Remove');
  await see('No rules.');

  await follow('Proxies');
  await press('Stop');
  await see('None is running.');
  await page.getByLabel('Target').fill(`http://127.0.0.1:${service.address().port}`);
  await press('Start proxy');
  await see('Send traffic to');

  await follow('Contract');
  const [download] = await Promise.all([page.waitForEvent('download'), press('Download')]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8')).openapi).toMatch(/^3\.1/);
  await inspect('contract');
  child.kill('SIGINT');
  expect((await ended).code).toBe(0);
});

test('answers a question, and reads a conversation as text', SLOW, async () => {
  const space = workspace();
  const store = new HermesStore(join(space.cwd, 'hermes'));
  onTestFinished(() => void store.database.close());
  store.session('s');
  store.say('s', 'user', `Fix the double order ${MARKUP}`);
  store.use(
    's',
    'terminal',
    { command: 'npm test' },
    { output: `${'line\n'.repeat(900)}needle\n${'line\n'.repeat(900)}`, exit_code: 1 },
  );
  space.start(['lease', 'run', '--name', 'ada']);
  const asked = ['--id', 'q', '--source', 'builder', '--task', 'release', '--kind', 'question'];
  await space.json(['lease', 'report', 'Ship today?', ...asked, '--option', 'Yes', '--option', 'No']);
  const { page, see, press, follow, inspect } = await pageIn(space);
  await follow('Agents');
  await see('through ada');
  space.start(['lease', 'run', '--name', 'bo']);
  await see(/^Standing bybo$/);
  await inspect('agents');
  await page.getByLabel('Your answer').fill('After lunch');
  await press('Answer');
  await see('Nobody is waiting for you.');
  expect(await space.json(['lease', 'wait', 'q'])).toMatchObject({ answer: { text: 'After lunch' } });

  await follow('Transcripts');
  await page.locator('.said', { hasText: MARKUP }).waitFor();
  expect(await page.locator('#markup').count()).toBe(0);
  store.say('s', 'assistant', 'The shop now keeps a receipt.');
  await see('The shop now keeps a receipt.');
  await page.locator('.work > summary').click();
  await page.locator('.work details > summary').click();
  await inspect('transcript');
  expect(await page.getByText('needle').count()).toBe(0);
  await press('Show the whole output');
  await see('needle');
});
