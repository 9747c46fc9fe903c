import type { ControlResult, Evidence, Finding, Write } from '@onceover/contract';
import { describeEnding } from '../client/outcome.js';
import { asFinding } from '../diagnose.js';
import { checkControlExpectations } from '../expectations.js';
import type { Profile } from '../learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from '../learn/writes.js';
import { mainParts, partsSavedBy, type Part } from './parts.js';
import { onlySettles } from './settling.js';

const SETTLED =
  'The second action found nothing left to change, as an edit or a removal should. If it must save again, add "repeat: again" to the case.';

const listed = (parts: Part[]): string => [...new Set(parts.map(({ name }) => `\`${name}\``))].join(', ');

function checkSavesAgain(profile: Profile, write: Write): Finding[] {
  const { once, twice } = profile.references;
  const first = mainParts(partsSavedBy(profile, write, once[0]));
  const second = partsSavedBy(profile, write, twice);
  const isSaved = ({ table, namesIntent }: Part): boolean =>
    // A second add-to-cart raises a quantity where the first made a row.
    second.some((part) => part.table === table) ||
    // In evidence one intent reads like another, so only the row shows that its text changed.
    (namesIntent === true && twice.delta.some((made) => made.table === table && made.changed.length > 0));
  const takesOtherPath = second.some((part) => part.holdsInput && !part.isBookkeeping);
  const isOneOfSeveral = profile.savingWrites.length > 1 && !first.some(({ accumulates }) => accumulates);
  if (first.length === 0 || first.some(isSaved) || takesOtherPath || isOneOfSeveral) return [];
  const message = `A second, deliberate ${labelOf(write)} was answered with success and saved nothing in ${listed(first)}.`;
  return [asFinding({ kind: 'intent_swallowed', message }, 'over_eager_deduplication')];
}

function checkChangesNothing(profile: Profile, write: Write): Finding[] {
  const again = partsSavedBy(profile, write, profile.references.twice);
  const repeated = again.filter(({ accumulates, isBookkeeping }) => accumulates && !isBookkeeping);
  const [attempt] = attemptsAt(write, profile.references.twice);
  // A request that names the new intent in its address or its content asks for something else than the first did.
  const asksAnew = attempt?.url.includes('{intent}') || /[^"=]\{intent\}|\{intent\}[^"&]/.test(attempt?.body ?? '');
  if (repeated.length === 0 || asksAnew) return [];
  const message = `The case says "repeat: same", but a second ${labelOf(write)} changed ${listed(repeated)} again.`;
  return [asFinding({ kind: 'not_idempotent', message }, 'not_idempotent')];
}

function whyNotRepeated({ references: { twice }, savingWrites }: Profile): string {
  const refused = savingWrites.map((write) => attemptsAt(write, twice)[0]).find((e) => e && !isAccepted(e));
  const cause = refused ? `it ${describeEnding(refused)}.` : (twice.stopped?.message ?? 'it sent no write.');
  return `The app did not accept a second deliberate action, and did not pretend to: ${cause}`;
}

/** A repair must not pass by treating a new action as a retry. */
export function judgeControl({ repeat, expect, ownControl }: Evidence['case'], profile: Profile): ControlResult {
  const repeated = profile.acceptedAgain ? profile.savingWrites : [];
  const mustSave = ({ method }: Write): boolean => repeat === 'again' || (method !== 'PUT' && method !== 'DELETE');
  const check = (write: Write): Finding[] => {
    if (repeat === 'same') return checkChangesNothing(profile, write);
    return mustSave(write) ? checkSavesAgain(profile, write) : [];
  };
  const checked = repeated.map((write) => {
    const found = check(write);
    return { found, isSettled: !repeat && found.length > 0 && onlySettles(profile, write) };
  });
  const unmet = expect ? checkControlExpectations(expect, profile.references.twice) : [];
  const findings = [
    ...checked.flatMap(({ found, isSettled }) => (isSettled ? [] : found)),
    ...unmet.map((observation) => asFinding(observation, 'broken_expectation')),
  ];
  const { stopped } = profile.references.twice;
  if (ownControl && stopped) {
    const message = `The control: steps could not be finished: ${stopped.message}`;
    findings.push(asFinding({ kind: 'intent_swallowed', message }, 'legitimate_use_refused'));
  }
  const notes = profile.acceptedAgain || ownControl ? [] : [whyNotRepeated(profile)];
  if (checked.some(({ isSettled }) => isSettled)) notes.push(SETTLED);
  return { verdict: findings.length > 0 ? 'FAIL' : 'PASS', findings, notes };
}
