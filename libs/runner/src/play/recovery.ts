import { describeStep, EDIT_MARK, headerOf } from '@onceover/contract';
import type { Exchange, Recovery, Step } from '@onceover/contract';
import { retryControl } from '../browser/controls.js';
import { stillHolds } from '../browser/steps.js';
import type { Tab } from '../browser/tab.js';
import { pollUntil, sleep } from '../host/wait.js';
import { isNavigation } from '../session/record.js';
import { StepFailure } from '../step-failure.js';
import type { Confirmation } from './confirmation.js';
import { editableInput, inputsBefore } from './inputs.js';
import { NotApplicable, type Stage } from './stage.js';

/** The page has been given time to react before this starts to count. */
const CONTROL_PATIENCE_MS = 1500;
const RETRY_PAUSE_MS = 250;

/** An answer that asks the client to come back later. */
function asksToWait({ reply }: Exchange): boolean {
  if (!reply || reply.status < 400) return false;
  const saysSo = /in.?(progress|flight)|processing|pending|outstanding|try again|locked/i.test(reply.body);
  return (
    [425, 429, 503].includes(reply.status) ||
    headerOf(reply.headers, 'retry-after') !== undefined ||
    (reply.status < 500 && saysSo)
  );
}

/** What the user does after the fault: nothing if the page copes, otherwise what a person would. */
export class Recoverer {
  readonly evidence: Recovery = { by: 'none', confirmable: false };
  readonly #step: Step;

  constructor(
    readonly stage: Stage,
    readonly confirmation: Confirmation | undefined,
    /** The page on which the user acted. */
    readonly pageUrl: string | undefined,
  ) {
    this.evidence.confirmable = confirmation?.isDeclared ?? false;
    this.#step = stage.session.run.testCase.journey[stage.write.step]!;
  }

  async recover(actedAt: number): Promise<void> {
    const { session } = this.stage;
    const { retry, patience } = session.run.testCase;
    const { beforeRetry } = this.stage.fault;
    if (beforeRetry === 'reload') await this.#loadAfresh();
    if (this.confirmation && (await this.#pageCopes(this.confirmation, actedAt))) {
      if (beforeRetry === 'edit')
        throw new NotApplicable('The page recovers by itself, so the user has nothing to edit.');
      return;
    }

    const deadline = performance.now() + patience;
    for (;;) {
      const failure = await this.#retry(beforeRetry ? undefined : (this.#step.retry ?? retry)).catch(
        (error: unknown) => error as Error,
      );
      const last = this.stage.retries.at(-1);
      const mayHelp = last && asksToWait(last) && performance.now() < deadline && !this.evidence.impossible;
      if (failure && !(mayHelp && failure instanceof StepFailure)) return this.#giveUp(failure, last);
      if (!mayHelp) return;
      await sleep(RETRY_PAUSE_MS);
      if (this.confirmation && (await this.confirmation.isShown(await this.confirmation.screen()))) return;
    }
  }

  async #loadAfresh(): Promise<void> {
    this.stage.note('client', 'loads the page afresh');
    await this.stage.session.user.perform({ kind: 'goto', operand: this.pageUrl! });
  }

  #giveUp(failure: Error, last: Exchange | undefined): void {
    // Deleting what the lost attempt already deleted is no failure.
    const status = last?.reply?.status ?? 0;
    const isGone = last?.method === 'DELETE' && [404, 410].includes(status);
    const isExpected = this.stage.session.run.testCase.expect.status.includes(status);
    if (!((isGone || isExpected) && failure instanceof StepFailure)) throw failure;
  }

  async #pageCopes(confirmation: Confirmation, actedAt: number): Promise<boolean> {
    const { stage, evidence } = this;
    const { user } = stage.session;
    const hasRetried = (): boolean => stage.retries.length > 0;
    await user.takeScreenshot('fault');
    evidence.screen = await confirmation.screen();
    const confirmedAtOnce = await confirmation.isShown(evidence.screen);
    await user.patiently(CONTROL_PATIENCE_MS, (signal) => confirmation.tab.letTimePass(actedAt, hasRetried, signal));
    if (hasRetried()) {
      evidence.by = 'itself';
      await user.settle();
      return true;
    }
    const screen = await confirmation.screen();
    if (confirmedAtOnce ? confirmation.showsTrouble(screen) : !(await confirmation.isShown(screen))) return false;
    if (!confirmedAtOnce) evidence.screen = screen;
    stage.note('client', 'sees a confirmation, and does not retry');
    return true;
  }

  async #retry(steps: Step[] | undefined): Promise<void> {
    const { stage, evidence } = this;
    const { user } = stage.session;
    if (steps) {
      evidence.by = 'steps';
      stage.note('client', 'follows the retry: steps');
      return this.#follow(steps);
    }
    if (this.#step.kind === 'request' || !user.tab) {
      evidence.by = 'repeat';
      return user.perform(this.#step);
    }
    const before = stage.retries.length;
    const cause = await this.#retryInBrowser(user.tab).then(
      async () =>
        (await pollUntil(() => stage.retries.length > before, CONTROL_PATIENCE_MS)) ? undefined : 'it sent nothing',
      (error: unknown) => {
        if (!(error instanceof StepFailure) || stage.retries.length > before) throw error;
        return 'its control is gone, hidden or disabled';
      },
    );
    await user.settle();
    if (!cause || before > 0) return;
    const control = await retryControl(user.tab);
    const mend = control ? `retry: [{ click: ${JSON.stringify(control)} }]` : 'retry: steps';
    evidence.impossible = `The user could not retry by repeating ${describeStep(this.#step)}: ${cause}. Add ${mend} to the case.`;
  }

  async #follow(steps: Step[]): Promise<void> {
    const { session } = this.stage;
    const sent = session.wire.exchanges.length;
    for (const [index, step] of steps.entries()) {
      await session.user.perform(step).catch((error: unknown) => {
        if (!(error instanceof StepFailure) || session.wire.exchanges.length > sent) throw error;
        this.evidence.impossible = `retry[${index}] ${session.sanitizer.message(error.message)} Mend the retry: steps.`;
      });
      if (this.evidence.impossible) return;
    }
  }

  async #retryInBrowser(tab: Tab): Promise<void> {
    const { stage, evidence } = this;
    const { user, wire, run } = stage.session;
    // A page may send a draft or a beacon as it is left, after the form that it shows the reply to.
    const since = wire.writes.slice(wire.writes.indexOf(stage.attempts[0]!));
    const last = since.findLast(isNavigation) ?? since.at(-1)!;
    const { beforeRetry } = stage.fault;
    const isRedirected = last.fate === 'answered' && headerOf(last.reply?.headers ?? [], 'location') !== undefined;
    const showsReply = tab.showsErrorPage || (isNavigation(last) && !isRedirected);
    if (showsReply && !beforeRetry) {
      evidence.by = 'resubmit';
      stage.note('client', 'resubmits the error page');
      return user.perform({ kind: 'reload', operand: true });
    }
    if (showsReply && beforeRetry === 'edit')
      throw new NotApplicable('The failure replaces the form, so there is nothing to edit.');
    evidence.by = 'repeat';
    stage.note('client', `${beforeRetry === 'edit' ? 'edits the form and ' : ''}repeats ${describeStep(this.#step)}`);
    const typed = inputsBefore(run.testCase.journey, stage.write.step);
    const edited =
      beforeRetry === 'edit' ? editableInput(run.testCase.journey, stage.lessons.profile, stage.write) : undefined;
    for (const input of typed) {
      const step =
        input === edited
          ? { ...edited, operand: { ...edited.operand, value: edited.operand.value + EDIT_MARK } }
          : input;
      if (!(await stillHolds(tab, user.filled(step)))) await user.perform(step, CONTROL_PATIENCE_MS);
    }
    await user.perform(this.#step, CONTROL_PATIENCE_MS);
  }
}
