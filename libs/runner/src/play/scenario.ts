import type { ScenarioEvidence, Step, TimelineEvent, Write } from '@onceover/contract';
import { triggerOn, type Fault } from '@onceover/faults';
import { lacksEffect } from '@onceover/scorer';
import { pollUntil, sleep } from '../host/wait.js';
import type { Run } from '../run.js';
import { SetupError, type Session } from '../session/session.js';
import { StepFailure } from '../step-failure.js';
import { Confirmation } from './confirmation.js';
import { playMoves } from './moves.js';
import { Recoverer } from './recovery.js';
import { restAfterBefore } from './references.js';
import { Stage, type Lessons } from './stage.js';
import { finishPass, walk } from './walk.js';

/** A commit that trails its reply by a moment can look prompt in both clean runs. */
const TRAILING_COMMIT_MS = 30;
const MISSING_EFFECT_PATIENCE_MS = 1000;
const REFUSAL_PATIENCE_MS = 1000;

function timelineOf({ timeline, retries, fired, session: { wire, sanitizer } }: Stage): TimelineEvent[] {
  const attempts = fired ? [wire.exchanges[fired.exchange]!, ...retries] : [];
  const sends = attempts.map((attempt, index): TimelineEvent => {
    const ending = index === 0 ? '' : ` again, and gets ${attempt.reply?.status ?? 'no answer'}`;
    return {
      at: attempt.at,
      actor: 'client',
      text: `sends ${attempt.method} ${sanitizer.address(attempt).url}${ending}`,
    };
  });
  return [...sends.slice(0, 1), ...timeline, ...sends.slice(1)].sort((a, b) => a.at - b.at);
}

async function play(stage: Stage): Promise<Pick<ScenarioEvidence, 'pass' | 'fired' | 'recovery'>> {
  const { session, write, lessons } = stage;
  const { user, stores, sanitizer, run } = session;
  const fires = triggerOn(write);
  let playing: Promise<void> | undefined;
  let recoverer: Recoverer | undefined;
  let actedAt = 0;
  user.isHeldUp = () => stage.isPlaying;
  user.replyPatienceMs = Math.max(run.testCase.timeout, 3 * lessons.clean.durationMs);

  const performFaulted = async (step: Step): Promise<void> => {
    const confirmation = user.tab && step.kind !== 'request' ? new Confirmation(stage, user.tab) : undefined;
    await confirmation?.lookBeforeAction();
    actedAt = performance.now();
    await user.perform(step).catch((error: unknown) => {
      if (!playing || !(error instanceof StepFailure)) throw error;
    });
    if (!playing && confirmation)
      await user.patiently(run.testCase.timeout, (signal) => pollUntil(() => Boolean(playing), signal));
    if (!playing) return;
    await playing;
    await user.settle();
    recoverer = new Recoverer(stage, confirmation);
    await recoverer.recover(actedAt);
    if (recoverer.evidence.impossible) throw new StepFailure('could not be retried');
  };

  /** After a refusal, a page that will not try again has said all that it is going to. */
  const patienceAfterFault = async (): Promise<number | undefined> => {
    const isRefused = (): boolean => (stage.retries.at(-1)?.reply?.status ?? 0) >= 400;
    if (!user.tab || !isRefused()) return undefined;
    const attempts = stage.retries.length;
    await user.patiently(REFUSAL_PATIENCE_MS, (signal) =>
      user.tab!.letTimePass(actedAt, () => stage.retries.length > attempts, signal),
    );
    return stage.retries.length > attempts ? undefined : REFUSAL_PATIENCE_MS;
  };

  const walked = await walk(session, {
    writes: lessons.profile.writes,
    async onWrite(request, record, forward) {
      if (!fires(sanitizer.address(record))) return forward();
      stage.isPlaying = true;
      playing = playMoves(stage, request, record).finally(() => (stage.isPlaying = false));
      await playing;
    },
    perform: async (step, index) =>
      index === write.step ? performFaulted(step) : user.perform(step, await patienceAfterFault()),
    afterWrites: async () => void (lessons.settleMs > 0 && (await sleep(lessons.settleMs))),
  });
  await playing;

  await Promise.all([user.takeScreenshot('end'), sleep(TRAILING_COMMIT_MS)]);
  if (!walked.stopped) {
    const isComplete = async (): Promise<boolean> =>
      !lacksEffect(lessons.profile, sanitizer.delta(await stores.changes()));
    await pollUntil(isComplete, MISSING_EFFECT_PATIENCE_MS + lessons.settleMs);
  }
  const pass = await finishPass(session, walked, { checkpoints: [], late: [] });
  const { fired } = stage;
  return {
    pass,
    fired: fired && {
      exchange: fired.exchange,
      before: sanitizer.delta(fired.before),
      after: sanitizer.delta(fired.after),
      afterRestart: fired.afterRestart && sanitizer.delta(fired.afterRestart),
    },
    recovery: recoverer?.evidence,
  };
}

/** Plays one fault on one write, on fresh data. Whatever goes wrong is part of the evidence. */
export async function playScenario(run: Run, fault: Fault, write: Write, lessons: Lessons): Promise<ScenarioEvidence> {
  const blank = { fault: fault.name, write, timeline: [], screenshots: [], log: [] };
  let session: Session;
  try {
    session = await run.session();
  } catch (error) {
    if (error instanceof SetupError) return { ...blank, problem: error.problem };
    throw error;
  }
  const stage = new Stage(session, fault, write, lessons);
  const rested = lessons.settleMs > 0 ? restAfterBefore(session) : Promise.resolve();
  const outcome = await rested
    .then(() => play(stage))
    .catch((error: unknown) => ({ problem: session.problemOf(error) }));
  await session.close();
  return {
    ...blank,
    ...outcome,
    timeline: timelineOf(stage),
    screenshots: session.user.screenshots,
    log: session.sanitizer.log,
  };
}
