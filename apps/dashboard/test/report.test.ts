import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { exampleText, workspace } from '../../cli/test/cli.js';
import { experimentIn, REPAIRS, shop, writeShop } from '../../cli/test/shop.js';
import { browse } from './browser.js';

const MARKUP = '</title></script><!--<script><b id="markup">bold</b>';
const SLOW = { timeout: 240_000 };

test("a run's report is one file that loads nothing, and keeps text as text", SLOW, async () => {
  const space = workspace();
  const named = `name: ${JSON.stringify(MARKUP)}`;
  space.write('checkout.yaml', `${exampleText('checkout-broken')}\n${named}\n`);
  await space.run(['run', 'checkout.yaml', '--faults', 'before_delivery,after_commit']);
  const file = join(space.temporary, 'report.html');
  expect((await space.run(['report', '--html', file])).code).toBe(0);
  const html = readFileSync(file, 'utf8');
  expect(html).toMatch(/content="default-src 'none'; script-src 'sha256-[^ ]+'; img-src data:;/);
  expect(html).not.toContain(space.home);

  const { page, see, inspect } = await browse(pathToFileURL(file).href);
  await see('Repair (');
  expect(await page.getByRole('heading', { level: 2 }).textContent()).toBe(`${MARKUP} FAIL`);
  expect(await page.locator('#markup').count()).toBe(0);
  await page
    .getByRole('img')
    .first()
    .evaluate((image) => image.decode());
  await see('orders: added');
  await inspect('report');
  await page.getByRole('link', { name: 'PASS' }).click();
  await see('drops the request');
});

test("an experiment's report opens the evidence from before and after", SLOW, async () => {
  const space = shop();
  const { id, run } = await experimentIn(space);
  await run();
  writeShop(space.cwd, REPAIRS.durable);
  await run();
  const file = join(space.temporary, 'report.html');
  await space.run(['experiment', 'report', id, '--html', file]);
  const { page, see, follow, inspect } = await browse(pathToFileURL(file).href);
  await see('The source when this was written VERIFIED');
  await see(/^\+.*"repaired"/);
  await inspect('report-experiment');
  await page.getByRole('link', { name: 'FAIL One action' }).first().click();
  await see('+ found');
  await see('Rows at the end');
  await follow('Experiment report');
  await see('After: run 2 PASS');
});
