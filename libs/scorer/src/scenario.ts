import {
  changesText,
  headerOf,
  isSinkTable,
  type Evidence,
  type Exchange,
  type Pass,
  type ScenarioEvidence,
  type ScenarioResult,
} from '@onceover/contract';
import { checkEdit } from './client/edit.js';
import { checkOutcome, describeEnding } from './client/outcome.js';
import { checkRecord } from './client/record.js';
import { checkShownOnce } from './client/screen.js';
import { diagnose } from './diagnose.js';
import { checkExpectations, dirtyScope } from './expectations.js';
import type { Profile } from './learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from './learn/writes.js';
import { combine, noted, observed, type Assessment } from './observation.js';
import { assessState } from './state/assess.js';
import { excerpt } from './words.js';

export const NEEDS_FRESH_DATA =
  'Give each pass fresh data: keep the database under {data}, add app.reset, or put {intent} in what the journey saves.';
const WIPED =
  'The app lost its data when it restarted, so the retry proves nothing. Move whatever makes fresh data from app.start to app.setup.';
const SIGNED_OUT =
  'The restart signed the user out, so the retry never reached the write. Store sessions on disk, fix the signing key in app.env, or sign in again in retry:.';
const PORT_GONE =
  'After the restart, nothing answered at the second port that the page uses. Keep that port the same on every start, and make app.ready wait for it.';
const SAVED_ONCE = 'Storage is right: the action is saved once. What fails is what the user is told.';

/** A scenario whose fault fired. */
type Played = ScenarioEvidence & Required<Pick<ScenarioEvidence, 'pass' | 'fired'>>;
type Rules = Evidence['case'];

function lostEverything(profile: Profile, { fired: { before, after, afterRestart } }: Played): boolean {
  if (!afterRestart || !profile.differs(before, after) || !profile.differs(after, afterRestart)) return false;
  const left = profile.read(afterRestart);
  return [...profile.read(after)].every(([table, saved]) => {
    const kept = left.get(table);
    const keptEdit = kept?.edits.some((edit) => saved.edits.some((e) => e.column === edit.column && e.to === edit.to));
    const keptRows = (['added', 'removed'] as const).some(
      (v) => saved[v].length > 0 && kept?.[v].length === saved[v].length,
    );
    return isSinkTable(table) || (!keptEdit && !keptRows);
  });
}

/** Why a restart left the client unable to reach the write at all. */
function whyCutOff({ write, pass, fired }: Played, clean: Pass): string | undefined {
  if (!fired.afterRestart) return undefined;
  const isTurnedAway = ({ reply }: Exchange): boolean =>
    [401, 403, 419].includes(reply?.status ?? 0) ||
    ((reply?.status ?? 0) >= 400 && /[cx]srf|authenticity/i.test(reply!.body)) ||
    /log_?in|sign[-_]?in/i.test(headerOf(reply?.headers ?? [], 'location') ?? '');
  const later = pass.exchanges.slice(fired.exchange + 1).filter(({ step }) => step >= write.step);
  if (later.some(isTurnedAway) && !clean.exchanges.some(isTurnedAway)) return SIGNED_OUT;
  const elsewhere = later.filter(({ url }) => !url.startsWith('/'));
  return elsewhere.length > 0 && elsewhere.every(({ fate }) => fate === 'broken') ? PORT_GONE : undefined;
}

/** Why a fault that fired still proved nothing. */
function whyInvalid(rules: Rules, profile: Profile, scenario: Played, siblings: ScenarioResult[]): string | undefined {
  const { write, pass, fired, recovery } = scenario;
  const dirty = rules.expect && dirtyScope(rules.expect, profile.references.once[0], pass);
  if (dirty) return `The baseline is dirty: earlier passes left rows in ${dirty}. ${NEEDS_FRESH_DATA}`;
  if (fired.committed === false)
    return `${labelOf(write)} ${describeEnding(pass.exchanges[fired.exchange]!)} and was not seen committed, so there was no commit to interrupt. ${NEEDS_FRESH_DATA}`;
  if (fired.unproven) return `The fault never fired. ${fired.unproven} Make the journey do the same work on every run.`;
  if (lostEverything(profile, scenario) || (fired.afterRestart && siblings.some(({ reason }) => reason === WIPED)))
    return WIPED;
  return recovery?.impossible;
}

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
