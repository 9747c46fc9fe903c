import { isInput, type Step } from '@onceover/contract';
import type { Locator } from 'playwright-core';
import { selectorOf } from './steps.js';
import type { Tab } from './tab.js';

const BUTTONS = 'button, [role=button], input[type=submit], input[type=button]';
const FIELDS = 'input:not([type=submit], [type=button]), textarea, select, [contenteditable=true]';
const MAX_OFFERED = 10;

/** A selector for each visible control, by the first thing that names it. */
function selectorsOf(controls: Locator): Promise<string[]> {
  return controls.filter({ visible: true }).evaluateAll((all: HTMLElement[]) =>
    all.flatMap((control) => {
      if (control.id) return [`#${CSS.escape(control.id)}`];
      const text = control.matches('textarea, select, [contenteditable]') ? '' : control.innerText.trim();
      if (/^.{2,40}$/.test(text)) return [`text=${text}`];
      const names = [
        'name',
        'aria-label',
        'placeholder',
        'title',
        ...(control.matches('[type=submit]') ? ['value'] : []),
      ];
      const name = names.find((attribute) => control.getAttribute(attribute));
      return name ? [`[${name}=${JSON.stringify(control.getAttribute(name))}]`] : [];
    }),
  );
}

/** A selector for a visible control that offers to try again. */
export async function retryControl({ page }: Tab): Promise<string | undefined> {
  const [selector] = await selectorsOf(page.locator(`${BUTTONS}, a`).filter({ hasText: /retry|again|resend/i }));
  return selector;
}

/** What a step could name in place of a selector that finds nothing. Those that share a word with it come first. */
export async function controlsInPlaceOf({ page }: Tab, step: Step): Promise<string[]> {
  if (step.kind !== 'click' && !isInput(step)) return [];
  const typed = selectorOf(step)!;
  if ((await page.locator(typed).filter({ visible: true }).count()) > 0) return [];
  const kinds = step.kind === 'click' ? [BUTTONS, 'a[href]'] : [FIELDS];
  const offered = await Promise.all(kinds.map((kind) => selectorsOf(page.locator(kind))));
  const words =
    typed
      .replace(/[\w-]+=/g, '')
      .toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  const likeness = (selector: string): number => words.filter((word) => selector.toLowerCase().includes(word)).length;
  return [...new Set(offered.flat())].sort((a, b) => likeness(b) - likeness(a)).slice(0, MAX_OFFERED);
}
