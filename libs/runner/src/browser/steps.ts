import { stripVTControlCharacters } from 'node:util';
import { isInput, literally, messageOf, type Step } from '@onceover/contract';
import type { Locator } from 'playwright-core';
import { pollUntil } from '../host/wait.js';
import { StepFailure } from '../step-failure.js';
import { anyHolds, conditionsOf } from './conditions.js';
import type { Tab } from './tab.js';

type BrowserStep = Exclude<Step, { kind: 'request' | 'pause' | 'screenshot' }>;

export const selectorOf = ({ operand }: Step): string | undefined =>
  typeof operand === 'string' ? operand : (operand as { selector?: string } | null)?.selector;

/** The first match that the user can see. */
const targetOf = (tab: Tab, step: Step): Locator =>
  tab.page.locator(selectorOf(step)!).filter({ visible: true }).first();

/** `text=Save` also matches a sentence such as "press Save", so a control with just that text comes first. */
export async function clickTargetOf(tab: Tab, step: Step): Promise<Locator> {
  const [, name] = /^text=([^"'/](?:(?!>>).)*)$/.exec(selectorOf(step)!) ?? [];
  if (name === undefined) return targetOf(tab, step);
  const exact = new RegExp(`^\\s*${literally(name.trim())}\\s*$`, 'i');
  const controls = tab.page.locator('button, a, [role=button]').filter({ hasText: exact });
  const inputs = tab.page.locator(selectorOf(step)!).and(tab.page.locator('input'));
  const shown = controls.or(inputs).filter({ visible: true }).first();
  return (await shown.count().catch(() => 0)) > 0 ? shown : targetOf(tab, step);
}

async function goto({ page }: Tab, url: string, signal: AbortSignal): Promise<void> {
  const options = { waitUntil: 'domcontentloaded', signal } as const;
  const wasThere = page.url() === url;
  await page.goto(url, options);
  // Going to the same #fragment loads nothing, and the journey would start on the last one's page.
  if (wasThere && url.includes('#')) await page.reload(options);
}

async function act(tab: Tab, step: BrowserStep, signal: AbortSignal): Promise<unknown> {
  const { page } = tab;
  switch (step.kind) {
    case 'goto':
      return goto(tab, step.operand, signal);
    case 'reload':
      return page.reload({ waitUntil: 'domcontentloaded', signal });
    case 'click':
      return (await clickTargetOf(tab, step)).click({ signal });
    case 'check':
    case 'uncheck':
      return targetOf(tab, step).setChecked(step.kind === 'check', { signal });
    case 'fill':
      return targetOf(tab, step).fill(step.operand.value, { signal });
    case 'select':
      return targetOf(tab, step).selectOption(step.operand.value, { signal });
    case 'upload':
      // File inputs are often hidden behind a styled label.
      return page.locator(step.operand.selector).first().setInputFiles(step.operand.file, { signal });
    case 'press':
      return targetOf(tab, step).press(step.operand.key, { signal });
    case 'wait_for_load':
      return page.waitForLoadState(step.operand, { signal });
    case 'read':
      return page.locator(step.operand.selector).first().textContent({ signal });
    default:
      if (!(await pollUntil(() => anyHolds(tab, conditionsOf(step)), signal))) throw signal.reason;
  }
}

async function whyStuck(tab: Tab, step: BrowserStep): Promise<string> {
  const where = tab.showsErrorPage ? "on the browser's error page" : `on ${new URL(tab.page.url()).pathname}`;
  const screen = `The page says: ${(await tab.screen()).slice(0, 2000)}`;
  if (step.kind === 'goto' || step.kind === 'reload') return 'the page did not load in time';
  if (conditionsOf(step).length > 0 || step.kind === 'wait_for_load') return `it did not happen ${where}. ${screen}`;
  const matches = await tab.page.locator(selectorOf(step)!).count();
  return `${matches ? 'the element is hidden, disabled or covered' : 'the selector matches nothing'} ${where}. ${screen}`;
}

/** Performs one step whose placeholders are filled in. Gives the text that a `read:` step found. */
export async function performInBrowser(tab: Tab, step: BrowserStep, signal: AbortSignal): Promise<string | undefined> {
  try {
    const result = await act(tab, step, signal);
    return step.kind === 'read' ? String(result ?? '').trim() : undefined;
  } catch (error) {
    if (tab.page.isClosed()) throw error;
    const [cause] = stripVTControlCharacters(messageOf(error))
      .replace(/^\w+\.\w+: /, '')
      .split('\n');
    throw new StepFailure(signal.aborted ? await whyStuck(tab, step) : cause);
  }
}

/** Whether a field still holds what a step put in it. A field that is gone has nothing to type into. */
export async function stillHolds(tab: Tab, step: Step): Promise<boolean> {
  const [field] = await targetOf(tab, step).evaluateAll((inputs: (HTMLInputElement & HTMLSelectElement)[]) =>
    inputs.map((i) => ({ checked: i.checked, texts: [i.value ?? i.innerText, i.selectedOptions?.[0]?.label] })),
  );
  if (!field) return true;
  if (step.kind === 'upload') return field.texts[0] !== '';
  if (step.kind === 'fill' || step.kind === 'select') return field.texts.includes(step.operand.value);
  return field.checked === (step.kind === 'check');
}

/** Whether a step's control can be seen, and holds whatever the step put in it. */
export async function isShownAsLeft(tab: Tab, step: Step): Promise<boolean> {
  return (await targetOf(tab, step).count()) > 0 && (!isInput(step) || stillHolds(tab, step));
}

/** Whether the page itself marks a field as holding a secret. */
export function isSecretField(tab: Tab, step: Step): Promise<boolean> {
  const isSecret = (inputs: HTMLInputElement[]): boolean =>
    inputs.some(
      ({ type, autocomplete }) => type === 'password' || /password|one-time-code|cc-(number|csc)/.test(autocomplete),
    );
  return tab.page
    .locator(selectorOf(step)!)
    .evaluateAll(isSecret)
    .catch(() => false);
}
