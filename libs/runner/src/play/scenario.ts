import type { ScenarioEvidence, TimelineEvent } from '@onceover/contract';
import { describePoint } from '@onceover/faults';
import type { Run } from '../run.js';
import { SetupError } from '../session/problem.js';
import type { Session } from '../session/session.js';
import { FaultedWalk } from './faulted-walk.js';
import { GateRefused } from './race.js';
import { restAfterBefore } from './references.js';
import { NotApplicable, Stage, type Lessons, type Scenario } from './stage.js';

function timelineOf({ timeline, attempts, retries, wentStraightOn, session: { sanitizer } }: Stage): TimelineEvent[] {
  const sends = [...attempts.slice(0, 1), ...retries.filter(({ fate }) => fate !== 'lost')].map(
    (attempt, index): TimelineEvent => {
      const request = `${attempt.method} ${sanitizer.address(attempt).url}`;
      const sent = { at: attempt.at, actor: 'client' as const };
      if (index === 0) return { ...sent, text: `sends ${request}`, to: wentStraightOn ? 'app' : 'proxy' };
      const { reply } = attempt;
      const text = `sends ${request} again, and gets ${reply?.status ?? 'no answer'}`;
      return { ...sent, text, to: 'app', ...(reply && { roundTrip: { request, status: reply.status } }) };
    },
  );
  return [...sends.slice(0, 1), ...timeline, ...sends.slice(1)].sort((a, b) => a.at - b.at);
}

export function blankEvidence({ fault, write, point }: Scenario): ScenarioEvidence {
  return { fault: fault.name, write, point: point && describePoint(point), timeline: [], screenshots: [], log: [] };
}

/** Plays one fault on one write, on fresh data. Whatever goes wrong is part of the evidence. */
export async function playScenario(run: Run, scenario: Scenario, lessons: Lessons): Promise<ScenarioEvidence> {
  let session: Session;
  try {
    session = await run.session();
  } catch (error) {
    if (error instanceof SetupError) return { ...blankEvidence(scenario), problem: error.problem };
    throw error;
  }
  const stage = new Stage(session, scenario, lessons);
  const rested = lessons.settleMs > 0 ? restAfterBefore(session) : Promise.resolve();
  const outcome = await rested
    .then(() => new FaultedWalk(stage).play())
    .catch((error: unknown) => {
      if (error instanceof GateRefused) return error;
      return error instanceof NotApplicable ? { notApplicable: error.message } : { problem: session.problemOf(error) };
    });
  await session.close();
  if (outcome instanceof GateRefused) return playScenario(run, { ...scenario, tables: [] }, lessons);
  const { user, sanitizer } = session;
  return {
    ...blankEvidence(scenario),
    ...outcome,
    timeline: timelineOf(stage),
    screenshots: user.screenshots,
    log: sanitizer.log,
  };
}
