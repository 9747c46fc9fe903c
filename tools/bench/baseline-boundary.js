// One boundary and its control, as a plain Playwright script does it: its own process, browser and app.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { chromium } from 'playwright-core';

const [boundary, variant, executablePath] = process.argv.slice(2);
const data = mkdtempSync(join(tmpdir(), 'baseline-'));
const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const url = `http://127.0.0.1:${probe.address().port}`;
const env = { PATH: process.env.PATH, PORT: probe.address().port, DB: join(data, 'shop.db'), VARIANT: variant };
probe.close();

let app;
async function startApp() {
  app = spawn(process.execPath, ['apps/examples/dist/checkout.js'], { env, stdio: 'ignore' });
  while (!(await globalThis.fetch(url).catch(() => undefined))) await sleep(10);
}
async function stopApp() {
  app.kill('SIGKILL');
  await once(app, 'exit');
}
function orders() {
  const database = new Database(env.DB, { readonly: true });
  const count = database.prepare('SELECT count(*) FROM orders').pluck().get();
  database.close();
  return count;
}

await startApp();
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1000, height: 760 } });
  const fillForm = async () => {
    await page.goto(url, { waitUntil: 'domcontentloaded' });
    await page.fill('#note', 'gift');
  };
  const buy = async (text) => {
    await page.click('#buy');
    await page.waitForFunction((wanted) => globalThis.document.body.innerText.includes(wanted), text);
  };
  const fault = async (route) => {
    if (boundary !== 'before_delivery') await route.fetch();
    assert.equal(orders(), boundary === 'before_delivery' ? 0 : 1);
    await route.abort();
  };

  await page.route('**/orders', fault, { times: 1 });
  await fillForm();
  await buy('Something went wrong');
  await page.screenshot({ path: join(data, 'fault.png') });
  if (boundary === 'restart_after_commit') await stopApp().then(startApp);
  await buy('Order confirmed');
  await page.screenshot({ path: join(data, 'end.png') });
  const afterRetry = orders();

  for (let action = 0; action < 2; action++) await fillForm().then(() => buy('Order confirmed'));
  assert.equal(orders(), afterRetry + 2);
  console.log(afterRetry === 1 ? 'PASS' : 'FAIL');
} finally {
  await browser.close();
  await stopApp();
  rmSync(data, { recursive: true });
}
