import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { findBrowser } from '@onceover/runner';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { eventually } from '../../cli/test/cli.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** The built CLI's dashboard, in a workspace. */
export async function dashboardIn(space) {
  const started = space.start(['dashboard', '--json'], { HERMES_HOME: join(space.cwd, 'hermes') });
  await eventually(() => expect(started.output.stdout).toContain('\n'));
  const { url, port, token } = JSON.parse(started.output.stdout);
  async function call(name, input = {}) {
    const response = await fetch(new URL(`/api/${name}`, url), {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: typeof input === 'string' ? input : JSON.stringify(input),
    });
    return { http: response.status, ...(await response.json()) };
  }
  return { ...started, url, port, token, call };
}

/** The dashboard in Chromium. The test fails on a script error, a breach of the policy, or a request to elsewhere. */
export async function pageIn(space) {
  const dashboard = await dashboardIn(space);
  const browser = await chromium.launch({ executablePath: findBrowser() });
  const page = await browser.newPage({ viewport: { width: 1320, height: 860 } });
  page.setDefaultTimeout(60_000);
  const problems = [];
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && problems.push(message.text()));
  page.on('request', (request) => {
    if (!request.url().startsWith(new URL(dashboard.url).origin)) problems.push(request.url());
  });
  onTestFinished(async () => {
    await browser.close();
    expect(problems).toEqual([]);
  });
  await page.goto(dashboard.url);

  /** Checks what is on screen with axe in both themes, and in a narrow window. SCREENSHOTS names a folder for pictures. */
  async function inspect(name) {
    const picture = (kind) =>
      process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${kind}.png`) });
    await page.evaluate(`window.axe ?? (() => { ${AXE}\n })(); 0`);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await picture(colorScheme);
      const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect.soft(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)).toEqual([]);
    }
    await page.setViewportSize({ width: 390, height: 860 });
    await picture('narrow');
    const overflow = await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth);
    expect.soft(overflow, `${name} in a narrow window`).toBe(0);
    await page.setViewportSize({ width: 1320, height: 860 });
  }
  const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (name) => page.getByRole('link', { name, exact: true }).click();
  return { ...dashboard, page, inspect, see, press, follow };
}
