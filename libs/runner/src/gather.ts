import type { Evidence, ScenarioEvidence, Write } from '@onceover/contract';
import { whyNotApplicable, type Fault } from '@onceover/faults';
import { judgeScenario, labelOf, learn, mayLandLate, whyUntestable } from '@onceover/scorer';
import pLimit from 'p-limit';
import { takeReferences } from './play/references.js';
import { playScenario } from './play/scenario.js';
import type { Lessons } from './play/stage.js';
import type { Progress } from './progress.js';
import type { Run } from './run.js';

export type Gathered = Pick<Evidence, 'references' | 'scenarios' | 'log'>;

export interface Gathering {
  run: Run;
  faults: Fault[];
  /** What is known of the evidence before anything has run. */
  header: Pick<Evidence, 'case' | 'startedAt' | 'freshData'>;
  report(progress: Progress): void;
}

async function playAll({ run, faults, header, report }: Gathering, lessons: Lessons): Promise<ScenarioEvidence[]> {
  const { profile } = lessons;
  const { name, app } = run.testCase;
  const whyNot = (fault: Fault, write: Write): string | undefined =>
    profile.savingWrites.includes(write)
      ? whyNotApplicable(fault, { ownsApp: Boolean(app.start) })
      : 'This request saves nothing that is observed.';
  const plan = profile.writes.flatMap((write) =>
    faults.map((fault) => ({ fault, write, notApplicable: whyNot(fault, write) })),
  );
  const scenarios = plan
    .filter(({ notApplicable }) => !notApplicable)
    .map(({ fault, write }) => ({ fault: fault.name, write: { number: write.index + 1, label: labelOf(write) } }));
  report({ event: 'planned', name, scenarios });

  const limit = pLimit(run.width);
  return Promise.all(
    plan.map(async ({ fault, write, notApplicable }): Promise<ScenarioEvidence> => {
      if (notApplicable) return { fault: fault.name, write, notApplicable, timeline: [], screenshots: [], log: [] };
      const scenario = await limit(() => playScenario(run, fault, write, lessons));
      report({
        event: 'scenario',
        name,
        result: judgeScenario(header.case, profile, scenario, { survivesLostReply: false }),
      });
      return scenario;
    }),
  );
}

/**
 * Takes the references and plays every scenario. At first nothing is waited for; at any sign that part of the effect
 * lands after the reply, all of it is done again with waits.
 */
export async function gather(
  gathering: Gathering,
  waits = gathering.run.testCase.settle !== undefined,
): Promise<Gathered> {
  const { run, faults, header, report } = gathering;
  const { name, settle } = run.testCase;
  report({ event: 'learning', name, waits });
  run.prepare(2 + Math.min(faults.length, run.width));
  const { references, first, log, lookAgain } = await takeReferences(run, waits);
  const profile = learn({ ...header, durationMs: Date.now() - Date.parse(header.startedAt) }, references);
  if (!waits && mayLandLate(profile)) return gather(gathering, true);
  if (whyUntestable(profile, { ...header, blockedHosts: [] })) return { references, scenarios: [], log };

  // A queue that has two jobs takes twice as long over the second.
  const settleMs = settle ?? (profile.lagMs > 0 ? 2 * profile.lagMs + 250 : 0);
  const scenarios = await playAll(gathering, { profile, clean: first, settleMs });
  if (profile.differs(references.once[1].delta, await lookAgain())) return gather(gathering, true);
  return { references, scenarios, log };
}
