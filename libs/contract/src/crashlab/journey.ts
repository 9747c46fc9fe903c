import type { StepInput } from '../case/steps.js';
import type { TheirCondition, TheirStep } from './schema.js';

const SENDS = ['click', 'press', 'reload'];
const ACTS = [...SENDS, 'goto', 'fill', 'select_option', 'check', 'uncheck'];
const ONLY_LOOKS = ['text', 'screenshot', 'wait_for_timeout', 'wait_for_load_state'];

const sends = ({ action }: TheirStep): boolean => SENDS.includes(action);
const acts = ({ action }: TheirStep): boolean => ACTS.includes(action);
const isSame = (a: TheirStep, b: TheirStep): boolean => JSON.stringify(a) === JSON.stringify(b);

function toCondition(condition: TheirCondition): StepInput {
  const { selector } = condition;
  if (condition.kind === 'value')
    return { wait_for_value: { selector, equals: condition.empty ? '' : condition.equals! } };
  return { wait_for_count: { selector, text: condition.text, min: condition.min, max: condition.max } };
}

function toStep(step: TheirStep): StepInput | undefined {
  switch (step.action) {
    case 'goto':
      return { goto: step.path };
    case 'reload':
      return { reload: true };
    // CrashLab dismisses every dialog, where we would accept it.
    case 'click':
      return { click: step.selector, dialog: 'dismiss' };
    case 'press':
      return { press: { selector: step.selector, key: step.key }, dialog: 'dismiss' };
    case 'check':
      return { check: step.selector };
    case 'uncheck':
      return { uncheck: step.selector };
    case 'fill':
      return { fill: { selector: step.selector, value: step.value } };
    case 'select_option':
      return { select: { selector: step.selector, value: step.value } };
    case 'wait_for_selector':
      return { wait_for: step.selector };
    case 'wait_for_text':
      return { see: step.text };
    case 'wait_for_url':
      return { wait_for_url: step.pattern };
    case 'wait_for_count':
      return toCondition({ ...step, kind: 'count' });
    case 'wait_for_value':
      return toCondition({ ...step, kind: 'value' });
    case 'wait_for_any':
      return { wait_for_any: step.conditions.map(toCondition) } as StepInput;
    case 'wait_for_load_state':
      return { wait_for_load: step.state };
    case 'wait_for_timeout':
      return { pause: `${step.ms}ms` };
    case 'text':
      return { read: { selector: step.selector, as: step.as } };
    case 'screenshot':
      return { screenshot: step.as };
    case 'wait_for_fault':
    case 'restart_app':
      return undefined;
  }
}

export const toSteps = (steps: TheirStep[]): StepInput[] =>
  steps.flatMap((step) => {
    const ours = toStep(step);
    return ours ? [{ ...ours, ...(step.timeout !== undefined && { timeout: `${step.timeout}ms` }) }] : [];
  });

/** The step that sends the write. A journey that does not wait for its fault ends with that step and its retry. */
function findTrigger(steps: TheirStep[], isFaulted: boolean): number {
  const fault = steps.findIndex(({ action }) => action === 'wait_for_fault' || action === 'restart_app');
  if (fault >= 0) return steps.slice(0, fault).findLastIndex(acts);
  const last = steps.findLastIndex(sends);
  if (last < 0) return steps.findLastIndex(acts);
  if (!isFaulted) return last;
  const earlier = steps.slice(0, last);
  const repeated = earlier.findLastIndex((step) => isSame(step, steps[last]!));
  const previous = earlier.findLastIndex(acts);
  // With typing or a new page in between, the last step sends something new, and is no retry.
  return repeated >= 0 ? repeated : previous >= 0 && sends(steps[previous]!) ? previous : last;
}

/** How many of the steps after the trigger are the user's retry. */
function retryLength(later: TheirStep[], trigger: TheirStep): number {
  const repeat = later.findLastIndex((step) => isSame(step, trigger));
  if (repeat >= 0) return repeat + 1;
  const first = later.findIndex(sends);
  if (first < 0) return 0;
  const confirmed = later.findIndex(({ action }, index) => index > first && /^wait_for_(text|url)$/.test(action));
  return later.slice(0, confirmed < 0 ? undefined : confirmed).findLastIndex(sends) + 1;
}

/** Where the last form begins. What comes earlier, such as signing in, sends writes that are not under test. */
function journeyStart(earlier: TheirStep[]): number {
  const previous = earlier.findLastIndex((step) => sends(step) || step.action === 'goto');
  if (previous < 0 || earlier[previous]!.action === 'goto') return Math.max(previous, 0);
  const next = earlier.findIndex((step, index) => index > previous && acts(step));
  return next < 0 ? earlier.length : next;
}

/** CrashLab scripts the failure and the retry into one journey. We need the happy path, and the retry apart from it. */
export function splitJourney(
  steps: TheirStep[],
  isFaulted: boolean,
): Record<'before' | 'journey' | 'retry', StepInput[]> {
  const trigger = Math.max(0, findTrigger(steps, isFaulted));
  const start = journeyStart(steps.slice(0, trigger));
  const later = steps.slice(trigger + 1);
  const retried = isFaulted ? retryLength(later, steps[trigger]!) : 0;
  let ending = later.slice(retried);
  if (isFaulted && retried === 0) {
    // A page that recovers by itself passes through states that a clean run never shows. Only the last is awaited.
    const nextAction = ending.findIndex(acts);
    const waits = ending.slice(0, nextAction < 0 ? undefined : nextAction);
    ending = ending.slice(
      Math.max(
        0,
        waits.findLastIndex(({ action }) => !ONLY_LOOKS.includes(action)),
      ),
    );
  }
  return {
    before: toSteps(steps.slice(0, start)),
    journey: toSteps([...steps.slice(start, trigger + 1), ...ending]),
    retry: toSteps(later.slice(0, retried)),
  };
}
