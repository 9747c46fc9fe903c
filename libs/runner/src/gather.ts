import type { Evidence, ScenarioEvidence } from '@onceover/contract';
import type { Fault } from '@onceover/faults';
import { identify, judgeScenario, learn, mayLandLate, whyUntestable } from '@onceover/scorer';
import pLimit from 'p-limit';
import { planScenarios, type Focus, type Planned } from './play/plan.js';
import { takeReferences } from './play/references.js';
import { blankEvidence, playScenario } from './play/scenario.js';
import type { Lessons } from './play/stage.js';
import type { Progress } from './progress.js';
import type { Run } from './run.js';

export type Gathered = Pick<Evidence, 'references' | 'scenarios' | 'log'>;

interface Gathering {
  run: Run;
  faults: Fault[];
  focus: Focus;
  /** What is known of the evidence before anything has run. */
  header: Pick<Evidence, 'case' | 'startedAt' | 'freshData'>;
  report(progress: Progress): void;
}

async function playAll(
  { run, header, report }: Gathering,
  plan: Planned[],
  lessons: Lessons,
): Promise<ScenarioEvidence[]> {
  const { name } = run.testCase;
  const playable = plan.filter(({ notApplicable }) => !notApplicable);
  report({ event: 'planned', name, scenarios: playable.map((scenario) => identify(blankEvidence(scenario))) });
  const limit = pLimit(run.width);
  return Promise.all(
    plan.map(async ({ notApplicable, ...planned }) => {
      if (notApplicable) return { ...blankEvidence(planned), notApplicable };
      const scenario = await limit(() => playScenario(run, planned, lessons));
      if (!scenario.notApplicable)
        report({ event: 'scenario', name, result: judgeScenario(header.case, lessons.profile, scenario, []) });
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
  const { run, faults, focus, header, report } = gathering;
  const { name, settle } = run.testCase;
  report({ event: 'learning', name, waits });
  run.prepare(2 + Math.min(faults.length, run.width));
  const { references, first, log, lookAgain, canGate } = await takeReferences(run, waits);
  const profile = learn({ ...header, durationMs: Date.now() - Date.parse(header.startedAt) }, references);
  if (!waits && mayLandLate(profile)) return lookAgain().then(() => gather(gathering, true));
  if (whyUntestable(profile, { ...header, blockedHosts: [] })) return { references, scenarios: [], log };

  // A queue that has two jobs takes twice as long over the second.
  const settleMs = settle ?? (profile.lagMs > 0 ? 2 * profile.lagMs + 250 : 0);
  const plan = planScenarios(run, profile, faults, focus, canGate);
  const scenarios = await playAll(gathering, plan, { profile, clean: first, settleMs });
  if (profile.differs(references.once[1].delta, await lookAgain())) return gather(gathering, true);
  return { references, scenarios, log };
}
