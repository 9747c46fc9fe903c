import type { Evidence, Pass, ScenarioEvidence, ScenarioResult } from '@onceover/contract';
import { checkOutcome, describeEnding } from './client/outcome.js';
import { checkRecord } from './client/record.js';
import { diagnose, type Siblings } from './diagnose.js';
import { checkExpectations, dirtyScope } from './expectations.js';
import type { Profile } from './learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from './learn/writes.js';
import { combine, NOTHING, observed, type Assessment } from './observation.js';
import { compareState } from './state/compare.js';
import { excerpt } from './words.js';

export const NEEDS_FRESH_DATA =
  'Give each pass fresh data: keep the database under {data}, add app.reset, or put {intent} in what the journey saves.';
const WIPED =
  'The app lost its data when it restarted, so the retry proves nothing. Move whatever makes fresh data from app.start to app.setup.';

type Fired = NonNullable<ScenarioEvidence['fired']>;

/** Why a fault that fired still proved nothing. */
function whyInvalid(
  rules: Evidence['case'],
  profile: Profile,
  scenario: ScenarioEvidence,
  pass: Pass,
  fired: Fired,
): string | undefined {
  const [clean] = profile.references.once;
  const label = labelOf(scenario.write);
  const exchange = pass.exchanges[fired.exchange]!;
  const dirty = rules.expect && dirtyScope(rules.expect, clean, pass);
  if (dirty) return `The baseline is dirty: earlier passes left rows in ${dirty}. ${NEEDS_FRESH_DATA}`;
  if (exchange.fate !== 'dropped' && !profile.differs(fired.before, fired.after))
    return `${label} ${describeEnding(exchange)} and was not seen committed, so there was no commit to interrupt. ${NEEDS_FRESH_DATA}`;
  const { afterRestart } = fired;
  if (afterRestart && profile.differs(fired.after, afterRestart) && lostEverything(profile, fired)) return WIPED;
  return scenario.recovery?.impossible;
}

function lostEverything(profile: Profile, { after, afterRestart = [] }: Fired): boolean {
  const left = profile.read(afterRestart);
  return [...profile.read(after)].every(([table, saved]) => {
    const kept = left.get(table);
    const keptEdit = kept?.edits.some((edit) => saved.edits.some((e) => e.column === edit.column && e.to === edit.to));
    const keptRows = (['added', 'removed'] as const).some(
      (v) => saved[v].length > 0 && kept?.[v].length === saved[v].length,
    );
    return !keptEdit && !keptRows;
  });
}

function assess(
  rules: Evidence['case'],
  profile: Profile,
  scenario: ScenarioEvidence,
  pass: Pass,
  fired: Fired,
): Assessment {
  const state = compareState(profile, pass.delta);
  const { recovery, write } = scenario;
  const first = pass.exchanges[fired.exchange]!;
  const unsaved = state.observations.find(({ kind }) => kind !== 'repeated');
  if (first.fate === 'dropped' && recovery?.by === 'none' && unsaved) {
    const message = `The screen confirmed an action that never reached the app: "${excerpt(recovery.screen ?? '')}". ${unsaved.message}`;
    return observed({ ...unsaved, kind: 'false_success', message });
  }

  const outcome = checkOutcome(profile, scenario, pass);
  // What a journey that was cut short did not save is a consequence, and no finding of its own.
  const isCutShort = pass.stopped !== undefined && profile.savingWrites.some(({ step }) => step > write.step);
  if (isCutShort) state.observations = state.observations.filter(({ kind }) => kind === 'repeated');
  const last = attemptsAt(write, pass).at(-1)!;
  const isSound = state.observations.length + outcome.observations.length === 0;
  const record = isSound && last !== first && isAccepted(last) ? checkRecord(profile, pass, first, last) : NOTHING;
  const expectations = rules.expect ? checkExpectations(rules.expect, write, pass).map(observed) : [];
  return combine([state, outcome, record, ...expectations]);
}

export function judgeScenario(
  rules: Evidence['case'],
  profile: Profile,
  scenario: ScenarioEvidence,
  siblings: Siblings,
): ScenarioResult {
  const { fault, write, problem, pass, fired, timeline, screenshots, log } = scenario;
  const result = (judgement: Partial<ScenarioResult> & Pick<ScenarioResult, 'verdict'>): ScenarioResult => ({
    fault,
    write: { number: write.index + 1, label: labelOf(write) },
    findings: [],
    notes: [],
    ...judgement,
    timeline,
    screenshots,
    readings: pass?.readings ?? {},
  });
  if (problem || !pass) return result({ verdict: 'ERROR', reason: problem?.message, log: problem?.log ?? log });
  if (!fired) {
    const cause = pass.stopped?.message ?? 'The journey ran to its end without it.';
    const reason = `The fault never fired: ${labelOf(write)} was not sent this time. ${cause} Make the journey send the same writes on every run.`;
    return result({ verdict: 'INVALID', reason, log });
  }
  const reason = whyInvalid(rules, profile, scenario, pass, fired);
  if (reason) return result({ verdict: 'INVALID', reason, log });

  const { observations, notes } = assess(rules, profile, scenario, pass, fired);
  const findings = observations.map((observation) => diagnose(observation, scenario, siblings));
  const showsLog = findings.some(({ kind }) => kind === 'retry_failed');
  return result({ verdict: findings.length > 0 ? 'FAIL' : 'PASS', findings, notes, ...(showsLog && { log }) });
}
