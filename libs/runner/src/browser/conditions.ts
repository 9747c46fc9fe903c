import { literally } from '@onceover/contract';
import type { Condition, Step } from '@onceover/contract';
import type { Tab } from './tab.js';

const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** `*` stops at a slash and `**` does not. A pattern that starts with a slash is about the path alone. */
function urlMatches(pattern: string, address: string): boolean {
  const source = pattern
    .split(/(\*\*|\*|\{[^{}]*,[^{}]*\})/)
    .map((part, index) => {
      if (index % 2 === 0) return literally(part);
      if (part.startsWith('{')) return `(?:${part.slice(1, -1).split(',').map(literally).join('|')})`;
      return part === '*' ? '[^/]*' : '.*';
    })
    .join('');
  const { pathname, search, hash } = new URL(address);
  const candidates = pattern.startsWith('/') ? [pathname, pathname + search + hash] : [address];
  return candidates.some((candidate) => new RegExp(`^${source}$`).test(candidate));
}

async function shows(tab: Tab, text: string): Promise<boolean> {
  if (squeezed(await tab.screen()).includes(squeezed(text))) return true;
  // The body's text leaves out shadow roots, and is changed by text-transform.
  const exact = new RegExp(literally(squeezed(text)).replaceAll(' ', '\\s+'));
  return (await tab.page.getByText(exact).and(tab.page.locator(':visible:not(textarea)')).count()) > 0;
}

async function evaluate(tab: Tab, condition: Condition): Promise<boolean> {
  const { page } = tab;
  if ('see' in condition) return shows(tab, condition.see);
  if ('wait_for' in condition) return (await page.locator(condition.wait_for).filter({ visible: true }).count()) > 0;
  if ('wait_for_url' in condition) return urlMatches(condition.wait_for_url, page.url());
  if ('wait_for_value' in condition) {
    const { selector, equals } = condition.wait_for_value;
    const values = await page.locator(selector).evaluateAll((inputs: HTMLInputElement[]) => inputs.map((i) => i.value));
    return values[0] === equals;
  }
  const { selector, text, max, min = max === undefined ? 1 : 0 } = condition.wait_for_count;
  const texts = await page.locator(selector).allTextContents();
  const count = texts.filter((found) => text === undefined || found.trim() === text).length;
  return count >= min && count <= (max ?? Infinity);
}

/** The conditions of which one must hold for a step to be over. Empty for a step that is no such wait. */
export function conditionsOf(step: Step): Condition[] {
  if (step.kind === 'wait_for_any') return step.operand;
  const isCondition = ['see', 'wait_for', 'wait_for_url', 'wait_for_value', 'wait_for_count'].includes(step.kind);
  return isCondition ? [{ [step.kind]: step.operand } as Condition] : [];
}

export async function anyHolds(tab: Tab, conditions: Condition[]): Promise<boolean> {
  for (const condition of conditions) {
    const holds = await evaluate(tab, condition).catch((error: Error) => {
      if (/context was destroyed|navigat/i.test(error.message)) return false;
      throw error;
    });
    if (holds) return true;
  }
  return false;
}
