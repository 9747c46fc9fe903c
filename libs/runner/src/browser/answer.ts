import { sleep } from '../host/wait.js';

const ANSWER_MS = 1000;

/** What a page answers, or `otherwise`: one that is being left answers no questions. */
export const answerOr = (otherwise: boolean, asked: Promise<boolean>): Promise<boolean> =>
  Promise.race([asked.catch(() => otherwise), sleep(ANSWER_MS, otherwise, { ref: false })]);
