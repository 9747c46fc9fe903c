import { isSinkTable, isSuccess, type Recovery, type ScenarioEvidence, type Step } from '@onceover/contract';
import { triggerOn } from '@onceover/faults';
import { lackingTables } from '@onceover/scorer';
import { conditionsOf } from '../browser/conditions.js';
import { pollUntil, sleep } from '../host/wait.js';
import { StepFailure } from '../step-failure.js';
import { Confirmation } from './confirmation.js';
import { prepareSecondActivation } from './double-submit.js';
import { TRAILING_COMMIT_MS } from './late.js';
import { Schedule } from './moves.js';
import { Recoverer } from './recovery.js';
import type { Stage } from './stage.js';
import { finishPass, walk } from './walk.js';

const MISSING_EFFECT_PATIENCE_MS = 1000;
/** How long an app is watched for sending again a message whose acknowledgement it never got. */
const RESEND_WATCH_MS = 1000;
const REFUSAL_PATIENCE_MS = 1000;
const MAX_PAGES_REVISITED = 20;

/** The journey with one fault in it, and the user's recovery from that. */
export class FaultedWalk {
  #playing: Promise<Schedule> | undefined;
  #recovery: Recovery | undefined;
  #actedAt = 0;

  constructor(readonly stage: Stage) {}

  async play(): Promise<Pick<ScenarioEvidence, 'pass' | 'fired' | 'recovery'>> {
    const { stage } = this;
    const { session, write, fault, lessons } = stage;
    const { user, wire, sanitizer, run } = session;
    const fires = triggerOn(write);
    const settle = async (): Promise<void> => void (lessons.settleMs > 0 && (await sleep(lessons.settleMs)));
    user.isHeldUp = () => stage.isPlaying;
    user.replyPatienceMs = Math.max(run.testCase.timeout, 3 * lessons.clean.durationMs);

    const walked = await walk(session, {
      writes: lessons.profile.savingWrites,
      onWrite: async (request, record, forward) => {
        if (!fires(sanitizer.address(record))) return forward();
        stage.isPlaying = true;
        this.#playing = Schedule.on(stage, request, record)
          .then((schedule) => schedule.play(fault.moves).then(() => schedule))
          .finally(() => Object.assign(stage, { isPlaying: false, retriesFrom: wire.exchanges.length }));
        await this.#playing;
      },
      perform: async (step, index) => {
        if (index === write.step) return this.#performFaulted(step);
        // A toast that confirmed the write may have gone since.
        const wasSeen =
          wire.step === write.step && this.#recovery?.by === 'none' && this.#recovery.screen !== undefined;
        if (!(wasSeen && conditionsOf(step).length > 0)) await user.perform(step, await this.#patience());
      },
      afterWrites: settle,
    });
    const schedule = await this.#playing;
    if (schedule && fault.afterwards && !walked.stopped) await schedule.play(fault.afterwards).then(settle);
    await Promise.all([user.takeScreenshot('end'), sleep(TRAILING_COMMIT_MS)]);
    if (schedule && !walked.stopped) await this.#awaitEffect();
    schedule?.conclude();

    const pass = await finishPass(session, walked, { checkpoints: [], late: [] }, () => this.#revisitPages());
    const { fired } = stage;
    const masked = fired && {
      ...fired,
      before: sanitizer.delta(fired.before),
      after: sanitizer.delta(fired.after),
      afterRestart: fired.afterRestart && sanitizer.delta(fired.afterRestart),
    };
    return { pass, fired: masked, recovery: this.#recovery };
  }

  async #performFaulted(step: Step): Promise<void> {
    const { stage } = this;
    const { user, run } = stage.session;
    const confirmation = user.tab && step.kind !== 'request' ? new Confirmation(stage, user.tab) : undefined;
    await confirmation?.lookBeforeAction();
    if (stage.fault.moves.includes('activate_again'))
      stage.activateAgain = await prepareSecondActivation(stage, user.tab!, user.filled(step));
    const pageUrl = user.tab?.page.url();
    this.#actedAt = performance.now();
    const failure = await user.perform(step).catch((error: unknown) => {
      if (this.#playing && error instanceof StepFailure) return error;
      throw error;
    });
    if (!this.#playing && confirmation)
      await user.patiently(run.testCase.timeout, (signal) => pollUntil(() => Boolean(this.#playing), signal));
    if (!(await this.#playing)) return;
    await user.settle();

    const recoverer = new Recoverer(stage, confirmation, pageUrl);
    this.#recovery = recoverer.evidence;
    const told = stage.attempts.findLast((attempt) => !stage.retries.includes(attempt));
    const wasToldOfSuccess = told?.fate === 'answered' && isSuccess(told.reply);
    if (wasToldOfSuccess && failure) throw failure;
    if (!wasToldOfSuccess) await recoverer.recover(this.#actedAt);
    if (recoverer.evidence.impossible) throw new StepFailure('could not be retried');
    if (stage.retries.length > 0 && (await confirmation?.isFormStuck())) recoverer.evidence.confirmable = false;
  }

  /** After a refusal, a page that will not try again has said all that it is going to. */
  async #patience(): Promise<number | undefined> {
    const { stage } = this;
    const { user } = stage.session;
    if (!user.tab || (stage.retries.at(-1)?.reply?.status ?? 0) < 400) return undefined;
    const { length } = stage.retries;
    const triesAgain = (): boolean => stage.retries.length > length;
    await user.patiently(REFUSAL_PATIENCE_MS, (signal) => user.tab!.letTimePass(this.#actedAt, triesAgain, signal));
    return triesAgain() ? undefined : REFUSAL_PATIENCE_MS;
  }

  /** Follow-up work that a fault interrupted gets the case's `patience` to be picked up again. */
  async #awaitEffect(): Promise<void> {
    const { session, lessons, scenario, fired } = this.stage;
    if (fired?.edit || this.stage.fault.beforeRetry === 'edit') return;
    const began = performance.now();
    const isInterrupted = scenario.point !== undefined || fired?.afterRestart !== undefined;
    await pollUntil(async () => {
      const lacking = lackingTables(lessons.profile, session.sanitizer.delta(await session.stores.changes()));
      const mayResume = isInterrupted && (lessons.settleMs > 0 || lacking.some(isSinkTable));
      const limit = mayResume ? session.run.testCase.patience : MISSING_EFFECT_PATIENCE_MS + lessons.settleMs;
      return lacking.length === 0 || performance.now() - began > limit;
    }, Infinity);
    if (scenario.point && 'sink' in scenario.point) await sleep(Math.max(RESEND_WATCH_MS, lessons.settleMs));
  }

  /** A half-finished write can break a page that the rest of the journey never visits. */
  async #revisitPages(): Promise<void> {
    const { session, scenario, lessons } = this.stage;
    if (!scenario.fault.moves.includes('park')) return;
    const { testCase } = session.run;
    const reads = lessons.clean.pass.exchanges.filter(({ method, url }) => method === 'GET' && /^\/[^{[]*$/.test(url));
    const headersOf = (path: string): Record<string, string> =>
      testCase.journey.flatMap((step) =>
        step.kind === 'request' && step.operand.path === path ? [step.operand.headers] : [],
      )[0] ?? {};
    for (const path of [...new Set(reads.map(({ url }) => url))].slice(0, MAX_PAGES_REVISITED)) {
      const request = session.user.http.perform(
        { method: 'GET', path, headers: headersOf(path) },
        AbortSignal.timeout(1000),
      );
      // The reply is in the record, whatever it was.
      await request.catch(() => {});
    }
  }
}
