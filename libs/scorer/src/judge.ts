import { worstVerdict } from '@onceover/contract';
import type { Evidence, RunResult, ScenarioResult, Verdict } from '@onceover/contract';
import { describeEnding } from './client/outcome.js';
import { judgeControl } from './control.js';
import { partsOf } from './learn/effect.js';
import { writesIn } from './learn/payload.js';
import { learn, type Profile } from './learn/profile.js';
import { isAccepted, labelOf } from './learn/writes.js';
import { judgeScenario, NEEDS_FRESH_DATA } from './scenario.js';
import { describeEdit } from './state/compare-edits.js';
import { plural } from './words.js';

/** Raised whenever the same evidence could get another verdict. */
export const RULES_VERSION = 1;

/** Why the clean runs give nothing to hold a scenario against, if they do not. */
export function whyUntestable(
  profile: Profile,
  { blockedHosts, freshData }: Pick<Evidence, 'blockedHosts' | 'freshData'>,
): string | undefined {
  const sent = writesIn(profile.references.once[0]);
  if (sent.length === 0) {
    const blocked =
      blockedHosts.length > 0
        ? ` These hosts were blocked, and may belong in allow_hosts: ${blockedHosts.join(', ')}.`
        : '';
    return `The journey sent no write (POST, PUT, PATCH or DELETE), so there is nothing to break. Add the step that saves, and a "see:" step after it.${blocked}`;
  }
  if (partsOf(profile.effect).length > 0 && profile.savingWrites.length > 0) return undefined;
  const unsteady = [...profile.effect.unsteady];
  if (unsteady.length > 0)
    return freshData
      ? `Two clean runs changed ${unsteady.join(', ')} differently, so no effect could be learned. Make the journey save the same on every run.`
      : `The baseline is dirty: a second clean run found the first one's data in ${unsteady.join(', ')}. ${NEEDS_FRESH_DATA}`;
  const refused = sent.find((exchange) => !isAccepted(exchange));
  if (refused)
    return `The journey saved nothing: ${refused.method} ${refused.url} ${describeEnding(refused)}. Mend the journey so that it succeeds.`;
  const apart =
    profile.ignored.size > 0 ? `, apart from ${[...profile.ignored.keys()].join(', ')}, which are left out` : '';
  return `The journey changed nothing in the observed state${apart}. Check that state: names the store that the app writes to.`;
}

function describeEffect({ effect }: Profile): string[] {
  return partsOf(effect).map((part) =>
    'verb' in part
      ? `${part.verb === 'added' ? 'adds' : 'removes'} ${plural(part.expected.length, 'row')} in \`${part.table}\``
      : `changes \`${part.table}.${part.column}\`: ${describeEdit(part, part.expected[0]!)}`,
  );
}

function judgeScenarios(evidence: Evidence, profile: Profile): ScenarioResult[] {
  const results: ScenarioResult[] = [];
  for (const scenario of evidence.scenarios.filter(({ notApplicable }) => !notApplicable)) {
    const survivesLostReply = results.some(
      ({ fault, write, verdict }) =>
        fault === 'after_commit' && write.number === scenario.write.index + 1 && verdict === 'PASS',
    );
    results.push(judgeScenario(evidence.case, profile, scenario, { survivesLostReply }));
  }
  return results;
}

/** Turns evidence into a verdict. The same evidence always gives the same result. */
export function judge(evidence: Evidence): RunResult {
  const { id, startedAt, durationMs, stores, blockedHosts, problem, references } = evidence;
  const run = {
    id,
    name: evidence.case.name,
    file: evidence.case.file,
    startedAt,
    durationMs,
    rules: RULES_VERSION,
    stores,
    blockedHosts,
  };
  const unproven = (verdict: Verdict, reason: string | undefined, log = evidence.log): RunResult => ({
    ...run,
    verdict,
    reason,
    log,
    effect: [],
    ignored: [],
    scenarios: [],
    notApplicable: [],
    control: { verdict, findings: [], notes: [], reason },
  });
  if (problem || !references) return unproven('ERROR', problem?.message, problem?.log);

  const profile = learn(evidence, references);
  const untestable = whyUntestable(profile, evidence);
  if (untestable) return unproven('INVALID', untestable);

  const scenarios = judgeScenarios(evidence, profile);
  const control = judgeControl(evidence.case, profile);
  const notApplicable = evidence.scenarios.flatMap(({ fault, write, notApplicable: reason }) =>
    reason ? [{ fault, write: labelOf(write), reason }] : [],
  );
  const verdict = worstVerdict([
    ...scenarios.map((s) => s.verdict),
    control.verdict,
    scenarios.length > 0 ? 'PASS' : 'INVALID',
  ]);
  return {
    ...run,
    verdict,
    ...(scenarios.length === 0 && {
      reason: `No fault could be applied. ${notApplicable[0]?.reason ?? 'List one under faults:.'}`,
    }),
    effect: describeEffect(profile),
    ignored: [...profile.ignored].map(([what, why]) => ({ what, why })),
    scenarios,
    notApplicable,
    control,
  };
}
