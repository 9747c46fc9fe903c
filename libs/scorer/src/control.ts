import type { Checkpoint, ControlResult, Evidence, Finding, Write } from '@onceover/contract';
import { describeEnding } from './client/outcome.js';
import { asFinding } from './diagnose.js';
import { checkControlExpectations } from './expectations.js';
import { checkpointOf, type Profile } from './learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from './learn/writes.js';
import { isCounter, isReceiptTable } from './state/bookkeeping.js';
import { stepOf, tableOf, tagged } from './state/values.js';

interface Part {
  name: string;
  /** A new row, or a total that moved. Setting a value is neither: setting it again rightly changes nothing. */
  accumulates: boolean;
  holdsInput: boolean;
  isBookkeeping: boolean;
}

/** What changed between the two ends of one write. */
function partsSavedBy(profile: Profile, checkpoint: Checkpoint | undefined): Part[] {
  if (!checkpoint) return [];
  const before = profile.read(checkpoint.before);
  return [...profile.read(checkpoint.after)].flatMap(([table, after]) => {
    const earlier = tableOf(before, table);
    const settled = new Set(earlier.edits.map(({ before: row, column, to }) => `${row.key} ${column} ${tagged(to)}`));
    const rows = (['added', 'removed'] as const)
      .filter((verb) => after[verb].length > earlier[verb].length)
      .map((verb) => ({
        name: table,
        accumulates: after.added.length - earlier.added.length !== after.removed.length - earlier.removed.length,
        holdsInput: after[verb].some(({ row }) =>
          Object.values(row).some((c) => typeof c === 'string' && !/^[[{]"/.test(c) && profile.isInput(c)),
        ),
        isBookkeeping: isReceiptTable(table),
      }));
    const edits = after.edits
      .filter(({ before: row, column, to }) => to !== '<now>' && !settled.has(`${row.key} ${column} ${tagged(to)}`))
      .map((edit) => ({
        name: `${table}.${edit.column}`,
        accumulates: stepOf(edit) !== undefined,
        holdsInput: false,
        isBookkeeping: isCounter(edit.column),
      }));
    return [...rows, ...edits];
  });
}

/** The user's own record if there is one, otherwise whatever is not the app's bookkeeping. */
function mainParts(parts: Part[]): Part[] {
  const work = parts.filter(({ isBookkeeping }) => !isBookkeeping);
  return [work.filter(({ holdsInput }) => holdsInput), work, parts].find((some) => some.length > 0) ?? [];
}

const listed = (parts: Part[]): string => [...new Set(parts.map(({ name }) => `\`${name}\``))].join(', ');

function checkSavesAgain(profile: Profile, write: Write): Finding[] {
  const { once, twice } = profile.references;
  const first = mainParts(partsSavedBy(profile, checkpointOf(write, once[0])));
  const second = partsSavedBy(profile, checkpointOf(write, twice));
  // A second add-to-cart raises a quantity where the first made a row.
  const isSaved = (part: Part): boolean => second.some(({ name }) => name.split('.')[0] === part.name.split('.')[0]);
  const takesOtherPath = second.some((part) => part.holdsInput && !part.isBookkeeping);
  const isOneOfSeveral = profile.savingWrites.length > 1 && !first.some(({ accumulates }) => accumulates);
  if (first.length === 0 || first.some(isSaved) || takesOtherPath || isOneOfSeveral) return [];
  const message = `A second, deliberate ${labelOf(write)} was answered with success and saved nothing in ${listed(first)}.`;
  return [asFinding({ kind: 'intent_swallowed', message }, 'over_eager_deduplication')];
}

function checkChangesNothing(profile: Profile, write: Write): Finding[] {
  const again = partsSavedBy(profile, checkpointOf(write, profile.references.twice));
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
  const check = (write: Write): Finding[] => {
    if (repeat === 'same') return checkChangesNothing(profile, write);
    const isIdempotent = repeat === undefined && (write.method === 'PUT' || write.method === 'DELETE');
    return isIdempotent ? [] : checkSavesAgain(profile, write);
  };
  const unmet = expect ? checkControlExpectations(expect, profile.references.twice) : [];
  const findings = [
    ...(profile.acceptedAgain && !ownControl ? profile.savingWrites.flatMap(check) : []),
    ...unmet.map((observation) => asFinding(observation, 'broken_expectation')),
  ];
  const { stopped } = profile.references.twice;
  if (ownControl && stopped) {
    const message = `The control: steps could not be finished: ${stopped.message}`;
    findings.push(asFinding({ kind: 'intent_swallowed', message }, 'legitimate_use_refused'));
  }
  const notes = profile.acceptedAgain || ownControl ? [] : [whyNotRepeated(profile)];
  return { verdict: findings.length > 0 ? 'FAIL' : 'PASS', findings, notes };
}
