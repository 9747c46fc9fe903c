import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { eventually, workspace } from './cli.js';

const APP = fileURLToPath(new URL('notes-app.js', import.meta.url));
const START = `node "${APP}" {data}/notes.store`;
const PASSWORD = 'open-sesame-42';

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs a command that opens a browser, and acts as its user. */
async function using(cli, args, act) {
  const port = await freePort();
  const command = cli.start([...args, '--start', START, '--headless', '--debug-port', `${port}`]);
  await eventually(() => expect(command.output.stdout + command.output.stderr).toContain('is open'));
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  const [page] = browser.contexts()[0].pages();
  await act(page);
  await page.close();
  return command.ended;
}

test('init goes from one use of an app to a FAIL, and keeps the password out of the case', async () => {
  const cli = workspace();
  const { code, stdout } = await using(cli, ['init'], async (page) => {
    await page.locator('[name=user]').pressSequentially('ada');
    await page.locator('[type=password]').pressSequentially(PASSWORD);
    await page.keyboard.press('Enter');
    await page.waitForURL('**/new');
    await page.goto(`${page.url()}?blank`);
    await page.fill('textarea', 'Buy tea');
    await page.selectOption('select', 'high');
    await page.click('text=Pinned');
    await page.check('[value=blue]');
    await page.click('text=Shared');
    await page.setInputFiles('[type=file]', { name: 'cup.txt', mimeType: 'text/plain', buffer: Buffer.from('a cup') });
    // The recorder reads the file too, and began first.
    await page.evaluate('document.querySelector("[type=file]").files[0].text()');
    await page.click('text=Save');
    await page.waitForSelector('text=Saved');
    await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
  });
  const text = readFileSync(join(cli.cwd, 'onceover.yaml'), 'utf8');
  expect(text).not.toContain(PASSWORD);
  expect(parse(text)).toEqual({
    app: { start: START },
    state: [{ sqlite: '{data}/notes.store' }],
    before: [
      { goto: '/' },
      { fill: { selector: 'input[name="user"]', value: 'ada' } },
      { fill: { selector: 'input[name="phrase"]', value: '{env.ONCEOVER_PHRASE}' } },
      { press: { selector: 'input[name="phrase"]', key: 'Enter' } },
    ],
    journey: [
      { goto: '/new?blank' },
      { fill: { selector: 'textarea[name="text"]', value: 'Buy tea' } },
      { select: { selector: '#rank', value: 'high' } },
      { check: 'input[name="pinned"]' },
      { check: 'input[name="colour"][value="blue"]' },
      { click: 'label:has-text("Shared")' },
      { upload: { selector: 'input[name="photo"]', file: 'onceover-uploads/cup.txt' } },
      { click: 'button:has-text("Save")' },
      { see: 'Saved' },
    ],
  });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAIL[^]*Export ONCEOVER_PHRASE/)]);
  expect(await cli.run(['record', '--traces'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
}, 240_000);

test('a visit that saves nothing makes no case', async () => {
  const cli = workspace();
  const ended = await using(cli, ['record'], (page) => page.fill('[name=user]', 'ada'));
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining('No write was seen') });
});

test('a HAR file becomes a journey that carries its token and ids, and runs', async () => {
  const cli = workspace();
  const mimeType = 'application/json';
  const entries = [
    ['POST', '/api/login', { user: 'ada', password: PASSWORD }, { token: 'stale-token-1' }],
    ['GET', '/api/ping', undefined, { id: 7 }],
    ['POST', '/api/notes', { text: 'tea', rank: 7 }, { id: 7 }],
    ['POST', '/api/notes/7/tags', { note_id: 7, weight: 7 }, { id: 1 }],
  ].map(([method, path, sent, received], index) => ({
    startedDateTime: new Date(index * 1000).toISOString(),
    request: {
      method,
      url: `http://127.0.0.1:1${path}`,
      headers: index > 0 ? [{ name: 'Authorization', value: 'Bearer stale-token-1' }] : [],
      postData: sent && { mimeType, text: JSON.stringify(sent) },
    },
    response: { status: 200, content: { mimeType, text: JSON.stringify(received) } },
  }));
  cli.write('use.har', JSON.stringify({ log: { entries } }));
  cli.write('api.yaml', `# Kept.\napp: { start: '${START}' }\nstate: { sqlite: "{data}/notes.store" }\n`);
  expect(await cli.json(['record', 'api.yaml', '--har', 'use.har'])).toMatchObject({
    code: 0,
    variables: ['ONCEOVER_PASSWORD'],
  });
  const text = readFileSync(join(cli.cwd, 'api.yaml'), 'utf8');
  expect(text).toContain('# Kept.');
  expect(text).not.toMatch(/open-sesame|stale-token|secret:/);
  expect(parse(text).journey).toMatchObject([
    { request: { headers: { Authorization: 'Bearer {token}' }, json: { rank: 7 }, capture: { id: { json: 'id' } } } },
    { request: { path: '/api/notes/{id}/tags', json: { note_id: '{id}', weight: 7 } } },
  ]);
  const run = await cli.json(['run', 'api.yaml', '--faults', 'after_commit'], { ONCEOVER_PASSWORD: PASSWORD });
  expect(run).toMatchObject({ verdict: 'FAIL', control: { verdict: 'PASS' } });

  await cli.run(['traces', 'import', 'use.har']);
  expect(await cli.json(['record', 'live.yaml', '--traces'])).toMatchObject({
    journey: 2,
    todo: expect.stringContaining('state:'),
  });
  expect(parse(readFileSync(join(cli.cwd, 'live.yaml'), 'utf8')).journey).toEqual(parse(text).journey);
});

test('a write that holds a password, and signs nobody in, stays in the journey', async () => {
  const cli = workspace();
  const message = (value) => ({ mimeType: 'application/json', text: JSON.stringify(value) });
  const entries = [
    ['/enter', { password: PASSWORD }, { token: 'stale-token-1' }],
    ['/posts', { password: 'for-this-post' }, { id: 4107, password: 'for-this-post' }],
    ['/posts/4107/comments', {}, {}],
  ].map(([path, sent, received], index) => ({
    startedDateTime: new Date(index * 1000).toISOString(),
    request: { method: 'POST', url: `http://127.0.0.1:1${path}`, postData: message(sent) },
    response: { status: 200, content: message(received) },
  }));
  cli.write('use.har', JSON.stringify({ log: { entries } }));
  expect(await cli.json(['record', 'api.yaml', '--har', 'use.har'])).toMatchObject({ before: 1, journey: 2 });
});

test('a secret number in traffic stays a number in the journey', async () => {
  const cli = workspace();
  const message = (value) => ({ mimeType: 'application/json', text: JSON.stringify(value) });
  const entries = [
    ['/orders', {}, { id: 4107 }],
    ['/pay', { order_id: 4107, cvv: 123 }, {}],
  ].map(([path, sent, received], index) => ({
    startedDateTime: new Date(index * 1000).toISOString(),
    request: { method: 'POST', url: `http://127.0.0.1:1${path}`, postData: message(sent) },
    response: { status: 200, content: message(received) },
  }));
  cli.write('use.har', JSON.stringify({ log: { entries } }));
  await cli.run(['record', 'api.yaml', '--har', 'use.har']);
  expect(parse(readFileSync(join(cli.cwd, 'api.yaml'), 'utf8')).journey[1].request).toMatchObject({
    headers: { 'Content-Type': 'application/json' },
    body: '{"order_id":{id},"cvv":{env.ONCEOVER_CVV}}',
  });
});
