import type { Step } from '@onceover/contract';
import { answerOr } from '../browser/answer.js';
import { clickTargetOf } from '../browser/steps.js';
import type { Tab } from '../browser/tab.js';
import { pollUntil } from '../host/wait.js';
import { isNavigation } from '../session/record.js';
import type { Stage } from './stage.js';

/** A request that comes later than this still counts. It just does not overlap the first. */
const SECOND_REQUEST_MS = 60;

/**
 * Readies a second activation of a step's control: by mouse, then by keyboard. It uses raw input at a place measured
 * beforehand, because a page whose form post is pending answers no questions.
 */
export async function prepareSecondActivation(stage: Stage, tab: Tab, step: Step): Promise<() => Promise<void>> {
  const { mouse, keyboard } = tab.page;
  const hasSent = (): Promise<boolean> => pollUntil(() => stage.attempts.length > 1, SECOND_REQUEST_MS);
  // Input is acknowledged late when it starts a navigation, so it is not waited for beyond its request.
  const activate = (input: Promise<void>): Promise<boolean> =>
    Promise.race([input.catch(() => {}).then(hasSent), pollUntil(() => stage.attempts.length > 1, 1000)]);
  if (step.kind === 'press') return async () => void (await activate(keyboard.press(step.operand.key)));

  const target = await clickTargetOf(tab, step);
  const box = await stage.session.user
    .patiently(stage.session.run.testCase.timeout, async (signal) => {
      await target.scrollIntoViewIfNeeded({ signal });
      return target.boundingBox({ signal });
    })
    .catch(() => null);
  // A page that saves in the background may have put another control in that place.
  const isStillThere = async (): Promise<boolean> =>
    isNavigation(stage.attempts[0]!) || answerOr(true, target.isVisible());
  return async () => {
    if (box && (await isStillThere()) && (await activate(mouse.click(box.x + box.width / 2, box.y + box.height / 2))))
      return;
    await activate(keyboard.press('Enter'));
  };
}
