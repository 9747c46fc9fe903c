import { headerOf, isSinkTable } from '@onceover/contract';
import type { Evidence, Exchange, Pass, ScenarioEvidence, ScenarioResult } from '@onceover/contract';
import { describeEnding } from '../client/outcome.js';
import { dirtyScope } from '../expectations.js';
import type { Profile } from '../learn/profile.js';
import { labelOf } from '../learn/writes.js';

export const NEEDS_FRESH_DATA =
  'Give each pass fresh data: keep the database under {data}, add app.reset, or put {intent} in what the journey saves.';
const WIPED =
  'The app lost its data when it restarted, so the retry proves nothing. Move whatever makes fresh data from app.start to app.setup.';
const SIGNED_OUT =
  'The restart signed the user out, so the retry never reached the write. Store sessions on disk, fix the signing key in app.env, or sign in again in retry:.';
const PORT_GONE =
  'After the restart, nothing answered at the second port that the page uses. Keep that port the same on every start, and make app.ready wait for it.';

/** A scenario whose fault fired. */
export type Played = ScenarioEvidence & Required<Pick<ScenarioEvidence, 'pass' | 'fired'>>;
export type Rules = Evidence['case'];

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
export function whyCutOff({ write, pass, fired }: Played, clean: Pass): string | undefined {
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
export function whyInvalid(
  rules: Rules,
  profile: Profile,
  scenario: Played,
  siblings: ScenarioResult[],
): string | undefined {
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
