import { expect } from 'vitest';
import { exampleText } from '../../cli/test/cli.js';
import { heldCase } from './held-case.js';

/** What must work in Hermes's tab, under the stand-in and under a real Hermes alike. */
export async function useTab(space, { page, see, press, inspect }, picture) {
  const follow = (name) => page.locator('.onceover').getByRole('link', { name, exact: true }).click();
  const held = heldCase(space, `${exampleText('checkout-broken')}\nfaults: [before_delivery, after_commit]\n`);
  space.write('checkout.yaml', held.text);
  await see('No runs yet');
  await page.getByLabel('Case file').fill('checkout.yaml');
  await press('Run');
  await press('Approve and run');
  await see('Learning from');
  held.release();
  await see('Repair (');
  await page
    .getByRole('img', { name: 'The page' })
    .first()
    .evaluate((image) => image.decode());
  const look = (small) => ['fontSize', 'textTransform', 'letterSpacing'].map((name) => getComputedStyle(small)[name]);
  expect(await page.locator('.onceover .item small').evaluate(look)).toEqual(['12px', 'none', 'normal']);
  expect(await page.locator('.onceover').getAttribute('data-theme')).toBe('dark');
  await inspect(picture);

  await follow('PASS');
  await page.reload();
  await see('before delivery on POST /orders');
  const commands = { Experiments: 'experiment prepare', Traffic: 'proxy start', Agents: 'lease run' };
  for (const [view, command] of Object.entries(commands)) {
    await follow(view);
    await see(command);
  }
  await page.goBack();
  await see('No traffic yet');
}
