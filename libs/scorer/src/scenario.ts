import { changesText, type ScenarioEvidence, type ScenarioResult } from '@onceover/contract';
import { checkEdit } from './client/edit.js';
import { checkOutcome } from './client/outcome.js';
import { checkRecord } from './client/record.js';
import { checkShownOnce } from './client/screen.js';
import { diagnose } from './diagnose.js';
import { checkExpectations } from './expectations.js';
import { whyCutOff, whyInvalid, type Played, type Rules } from './invalid/scenario.js';
import type { Profile } from './learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from './learn/writes.js';
import { combine, noted, observed, type Assessment } from './observation.js';
import { assessState } from './state/assess.js';
import { excerpt } from './words.js';

const SAVED_ONCE = 'Storage is right: the action is saved once. What fails is what the user is told.';
const BY_CHANCE = 'No gate could hold the two copies together, so another run of this race may end otherwise.';

function assess(rules: Rules, profile: Profile, scenario: Played): Assessment {
  const { fault, recovery, write, pass, fired } = scenario;
  if (changesText(fault)) return checkEdit(profile, scenario, pass);
  const state = assessState(profile, write, pass, fired);
  const first = pass.exchanges[fired.exchange]!;
  const unsaved = state.observations.find(({ kind }) => kind !== 'repeated');
  const wasNotAnswered = first.fate === 'dropped' || (first.fate === 'lost' && !first.reply);
  if (wasNotAnswered && recovery?.by === 'none' && recovery.screen !== undefined && unsaved) {
    const message = `The screen confirmed an action that the app never finished: "${excerpt(recovery.screen)}". ${unsaved.message}`;
    return observed({ ...unsaved, kind: 'false_success', message });
  }

  const outcome = checkOutcome(profile, scenario, pass, rules.expect?.status);
  // What a journey that was cut short did not save is a consequence, and no finding of its own.
  const isCutShort = pass.stopped !== undefined && profile.savingWrites.some(({ step }) => step > write.step);
  if (isCutShort) state.observations = state.observations.filter(({ kind }) => kind === 'repeated');
  const parts = [state, outcome];
  if (state.observations.length === 0 && outcome.observations.length > 0 && !isCutShort) parts.push(noted(SAVED_ONCE));
  if (state.observations.length + outcome.observations.length === 0) {
    const last = attemptsAt(write, pass).at(-1)!;
    if (last !== first && isAccepted(last)) parts.push(checkRecord(profile, pass, first, last));
    parts.push(checkShownOnce(profile, write, pass));
    if (fired.ungated) parts.push(noted(BY_CHANCE));
  }
  return combine([...parts, ...(rules.expect ? checkExpectations(rules.expect, write, pass).map(observed) : [])]);
}

export const identify = ({
  fault,
  write,
  point,
}: ScenarioEvidence): Pick<ScenarioResult, 'fault' | 'write' | 'point'> => ({
  fault,
  write: { number: write.index + 1, label: labelOf(write) },
  point,
});

/** `siblings` are the results so far for the same write, which help to tell one cause from another. */
export function judgeScenario(
  rules: Rules,
  profile: Profile,
  scenario: ScenarioEvidence,
  siblings: ScenarioResult[],
): ScenarioResult {
  const { write, problem, pass, fired, timeline, screenshots, log } = scenario;
  const result = (judgement: Partial<ScenarioResult> & Pick<ScenarioResult, 'verdict'>): ScenarioResult => ({
    ...identify(scenario),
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
  const played = { ...scenario, pass, fired };
  const reason = whyInvalid(rules, profile, played, siblings);
  if (reason) return result({ verdict: 'INVALID', reason, ...(reason !== scenario.recovery?.impossible && { log }) });

  const { observations, notes } = assess(rules, profile, played);
  const isProven = observations.some(({ kind }) => kind === 'repeated');
  const cutOff = !isProven && observations.length > 0 && whyCutOff(played, profile.references.once[0]);
  if (cutOff) return result({ verdict: 'INVALID', reason: cutOff });
  const findings = diagnose(observations, scenario, siblings);
  const showsLog = findings.some(({ kind }) => kind === 'retry_failed');
  return result({ verdict: findings.length > 0 ? 'FAIL' : 'PASS', findings, notes, ...(showsLog && { log }) });
}
