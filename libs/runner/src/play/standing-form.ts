import { isShownAsLeft } from '../browser/steps.js';
import { sleep } from '../host/wait.js';
import type { Session } from '../session/session.js';
import { inputsBefore } from './inputs.js';

/** A page that is being left answers no questions. */
const ANSWER_MS = 1000;

/** Whether the form that a journey step sends is still on the screen, filled in as the user left it. */
export async function formStands({ user, run }: Session, index: number): Promise<boolean> {
  const { journey } = run.testCase;
  const [{ tab }, sender] = [user, journey[index]];
  if (!tab || (sender?.kind !== 'click' && sender?.kind !== 'press')) return false;
  // File inputs are often hidden.
  const steps = [...inputsBefore(journey, index).filter(({ kind }) => kind !== 'upload'), sender];
  const stands = Promise.all(steps.map(async (step) => isShownAsLeft(tab, user.filled(step)))).then(
    (shown) => shown.every(Boolean),
    () => false,
  );
  return Promise.race([stands, sleep(ANSWER_MS, false, { ref: false })]);
}
