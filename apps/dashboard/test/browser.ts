import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { findBrowser } from '@onceover/runner';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/**
 * A page in Chromium. The test fails on a script error, a breach of the policy, or a request to elsewhere.
 * The test of a real host passes `isOurs: false`: its errors are its own, and its requests to elsewhere are stopped.
 */
export async function browse(url, { isOurs = true } = {}) {
  const browser = await chromium.launch({ executablePath: findBrowser() });
  const page = await browser.newPage({ viewport: { width: 1320, height: 860 } });
  page.setDefaultTimeout(60_000);
  const problems = [];
  const home = url.startsWith('file:') ? url : new URL(url).origin;
  const isNear = (address) => address.replace(/^blob:/, '').startsWith(home);
  if (!isOurs)
    await page.route(
      (address) => !isNear(address.href),
      (route) => route.abort(),
    );
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && problems.push(message.text()));
  page.on('request', (request) => {
    if (!isNear(request.url())) problems.push(request.url());
  });
  onTestFinished(async () => {
    await browser.close();
    if (isOurs) expect(problems).toEqual([]);
  });
  await page.goto(url);

  /** Checks what is on screen with axe in both themes, and in a narrow window. SCREENSHOTS names a folder for pictures. */
  async function inspect(name) {
    const picture = (kind) =>
      process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${kind}.png`) });
    await page.evaluate(`window.axe ?? (() => { ${AXE}\n })(); 0`);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await picture(colorScheme);
      const { violations } = await page.evaluate(
        `axe.run(${isOurs ? 'document' : '".onceover"'}, { preload: false, resultTypes: ['violations'] })`,
      );
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect.soft(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)).toEqual([]);
    }
    await page.setViewportSize({ width: 390, height: 860 });
    await picture('narrow');
    const overflow = await page
      .locator('.view')
      .first()
      .evaluate((view) => view.scrollWidth - view.clientWidth);
    expect.soft(overflow, `${name} in a narrow window`).toBe(0);
    await page.setViewportSize({ width: 1320, height: 860 });
  }
  const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (name) => page.getByRole('link', { name, exact: true }).click();
  return { page, inspect, see, press, follow };
}
