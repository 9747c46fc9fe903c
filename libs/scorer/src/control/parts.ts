import type { Pass, Write } from '@onceover/contract';
import type { Profile } from '../learn/profile.js';
import { changesBy } from '../learn/work.js';
import { isCounter, isReceiptTable } from '../state/bookkeeping.js';
import { stepOf } from '../state/values.js';

/** The rows of one table, or one column, that a write changed. */
export interface Part {
  table: string;
  name: string;
  /** A new row, or a total that moved. Setting a value is neither: setting it again rightly changes nothing. */
  accumulates: boolean;
  holdsInput: boolean;
  isBookkeeping: boolean;
  /** An edit to text that names the intent, and so differs for each action. */
  namesIntent?: boolean;
}

export function partsSavedBy(profile: Profile, write: Write, pass: Pass): Part[] {
  return [...changesBy(profile, write, pass)].flatMap(([table, made]) => {
    const rows = [made.added, made.removed]
      .filter((entries) => entries.length > 0)
      .map((entries) => ({
        table,
        name: table,
        accumulates: made.added.length !== made.removed.length,
        holdsInput: entries.some(({ row }) =>
          Object.values(row).some((c) => typeof c === 'string' && !/^[[{]"/.test(c) && profile.isInput(c)),
        ),
        isBookkeeping: isReceiptTable(table),
      }));
    const edits = made.edits
      .filter(({ to }) => to !== '<now>')
      .map((edit) => ({
        table,
        name: `${table}.${edit.column}`,
        accumulates: stepOf(edit) !== undefined,
        holdsInput: false,
        isBookkeeping: isCounter(edit.column),
        namesIntent: String(edit.to).includes('{intent}'),
      }));
    return [...rows, ...edits];
  });
}

/** The user's own record if there is one, otherwise whatever is not the app's bookkeeping. */
export function mainParts(parts: Part[]): Part[] {
  const work = parts.filter(({ isBookkeeping }) => !isBookkeeping);
  return [work.filter(({ holdsInput }) => holdsInput), work, parts].find((some) => some.length > 0) ?? [];
}
