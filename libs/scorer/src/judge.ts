import { isSinkTable, plural, worstVerdict } from '@onceover/contract';
import type { Evidence, References, RunResult, ScenarioResult, Verdict } from '@onceover/contract';
import { judgeContention } from './contention.js';
import { rerunCommand } from './rerun.js';
import { judgeControl } from './control/control.js';
import { whyUntestable } from './invalid/journey.js';
import { partsOf } from './learn/effect.js';
import { learn, type Profile } from './learn/profile.js';
import { labelOf } from './learn/writes.js';
import { judgeScenario } from './scenario.js';
import { describeEdit } from './state/compare-edits.js';
import { orPlainCheck } from './unfaulted.js';

/** Raised whenever the same evidence could get another verdict. */
export const RULES_VERSION = 3;

function describeEffect({ effect }: Profile): string[] {
  return partsOf(effect).map((part) => {
    const { table, expected } = part;
    if (isSinkTable(table)) return `sends ${plural(expected.length, 'message')} to \`${table}\``;
    if ('verb' in part)
      return `${part.verb === 'added' ? 'adds' : 'removes'} ${plural(expected.length, 'row')} in \`${table}\``;
    return `changes \`${table}.${part.column}\`: ${describeEdit(part, part.expected[0]!)}`;
  });
}

function judgeScenarios(evidence: Evidence, profile: Profile): ScenarioResult[] {
  const results: ScenarioResult[] = [];
  for (const scenario of evidence.scenarios.filter(({ notApplicable }) => !notApplicable)) {
    const siblings = results.filter(({ write }) => write.number === scenario.write.index + 1);
    results.push(judgeScenario(evidence.case, profile, scenario, siblings));
  }
  return results;
}

type Judged = Pick<RunResult, 'scenarios' | 'control'> &
  Partial<Pick<RunResult, 'reason' | 'log' | 'effect' | 'ignored' | 'notApplicable'>>;

function unproven(verdict: Verdict, reason: string | undefined, log: string[]): Judged {
  return { reason, log, scenarios: [], control: { verdict, findings: [], notes: [], reason } };
}

function judgeJourney(evidence: Evidence, references: References): Judged {
  const profile = learn(evidence, references);
  const untestable = whyUntestable(profile, evidence);
  if (untestable) return unproven('INVALID', untestable, evidence.log);
  return {
    scenarios: judgeScenarios(evidence, profile),
    control: judgeControl(evidence.case, profile),
    effect: describeEffect(profile),
    ignored: [...profile.ignored].map(([what, why]) => ({ what, why })),
    notApplicable: evidence.scenarios.flatMap(({ fault, write, notApplicable: reason }) =>
      reason ? [{ fault, write: labelOf(write), writeNumber: write.index + 1, reason }] : [],
    ),
  };
}

/** A case has a journey, contention, or both. */
function judgeParts(evidence: Evidence): Judged[] {
  const { problem, references, contention } = evidence;
  if (problem) return [unproven('ERROR', problem.message, problem.log ?? evidence.log)];
  const parts: Judged[] = [];
  if (references) parts.push(judgeJourney(evidence, references));
  if (contention) parts.push(judgeContention(contention));
  return parts;
}

/** Turns evidence into a verdict. The same evidence always gives the same result. */
export function judge(evidence: Evidence): RunResult {
  const { id, startedAt, durationMs, stores, blockedHosts } = evidence;
  const { name, file } = evidence.case;
  const parts = judgeParts(evidence);
  const first: Partial<Judged> = parts[0] ?? {};
  const { effect = [], ignored = [], notApplicable = [], reason, log } = first;
  const scenarios = parts
    .flatMap((part) => part.scenarios)
    .map((scenario) =>
      file && scenario.verdict !== 'PASS' ? { ...scenario, rerun: rerunCommand(file, scenario) } : scenario,
    );
  const controls = parts.map((part) => part.control);
  const control = controls.find(({ verdict }) => verdict !== 'PASS') ??
    controls[0] ?? { verdict: 'INVALID', findings: [], notes: [] };
  const nothingPlayed = `No fault could be applied. ${notApplicable[0]?.reason ?? 'Check faults:, --faults, --write and --at.'}`;
  const verdict = worstVerdict(
    [...scenarios, control].map((judged) => judged.verdict).concat(scenarios.length > 0 ? [] : ['INVALID']),
  );
  return orPlainCheck(evidence, {
    id,
    name,
    file,
    startedAt,
    durationMs,
    rules: RULES_VERSION,
    verdict,
    reason: reason ?? (scenarios.length > 0 ? undefined : nothingPlayed),
    log,
    effect,
    ignored,
    scenarios,
    notApplicable,
    control,
    stores,
    blockedHosts,
  });
}
