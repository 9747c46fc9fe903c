import { answerOr } from '../browser/answer.js';
import { isShownAsLeft } from '../browser/steps.js';
import type { Session } from '../session/session.js';
import { inputsBefore } from './inputs.js';

/** Whether the form that a journey step sends is still on the screen, filled in as the user left it. */
export async function formStands({ user, run }: Session, index: number): Promise<boolean> {
  const { journey } = run.testCase;
  const [{ tab }, sender] = [user, journey[index]];
  if (!tab || (sender?.kind !== 'click' && sender?.kind !== 'press')) return false;
  // File inputs are often hidden.
  const steps = [...inputsBefore(journey, index).filter(({ kind }) => kind !== 'upload'), sender];
  const shown = Promise.all(steps.map(async (step) => isShownAsLeft(tab, user.filled(step))));
  const stands = shown.then((all) => all.every(Boolean));
  return answerOr(false, stands);
}
