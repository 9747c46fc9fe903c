import { cellText, type Write } from '@onceover/contract';
import { bodyFields, queryFields } from '../learn/payload.js';
import type { Profile } from '../learn/profile.js';
import { changesBy } from '../learn/work.js';
import { attemptsAt } from '../learn/writes.js';
import { isCounter, isHistoryTable, isLastSeenStamp, isSettingsTable, isTotal } from '../state/bookkeeping.js';
import { stepOf, type Edit, type Entry, type TableChanges } from '../state/values.js';

/** Whether an edit puts a value in place, and does not add to the one that was there. */
function setsValue(edit: Edit, sent: Set<string>): boolean {
  const { from, to, column } = edit;
  // The second action has other text to save.
  if (String(to).includes('{intent}')) return false;
  const isSent = sent.has(String(to));
  const step = stepOf(edit);
  if (step === undefined) return isSent || !from || !String(to).startsWith(String(from));
  // A deposit into an empty account also leaves the number that was sent.
  if (isTotal(column)) return isSent && !sent.has(String(Math.abs(step)));
  return isSent || /status|state/i.test(column) || [from, to].every((value) => /^[01]$/.test(String(value)));
}

/** A row or a file whose key the user chose, such as a wiki's page: there can be no second one. */
function isNamedBy(sent: Set<string>, { key }: Entry): boolean {
  const names = [...key.split(', '), key.replace(/^.*\/|\.\w+$/g, '')];
  return !key.includes('{intent}') && names.some((name) => /\p{L}/u.test(name) && sent.has(name));
}

/** Settings that the second action would give the same values. */
function areSettings(table: string, { added, edits }: TableChanges): boolean {
  const values = [...added.flatMap(({ fields }) => [...fields.values()]), ...edits.map(({ to }) => to)];
  return isSettingsTable(table) && !values.some((value) => String(value).includes('{intent}'));
}

/** Whether a write only sets values or removes rows, as an edit form does. A second one rightly finds nothing to do. */
export function onlySettles(profile: Profile, write: Write): boolean {
  const [clean] = profile.references.once;
  const request = attemptsAt(write, clean)[0]!;
  const sent = new Set([...bodyFields(request), ...queryFields(request)].map(([, cell]) => cellText(cell)));
  const changes = [...changesBy(profile, write, clean)].filter(([table]) => !isHistoryTable(table));
  const work = changes.flatMap(([table, made]) => (areSettings(table, made) ? [] : [made]));
  const added = work.flatMap((made) => made.added);
  if (!added.every((entry) => isNamedBy(sent, entry))) return false;
  // Totals that move with a removal follow from it.
  if (work.some(({ removed }) => removed.length > 0)) return true;
  const edits = work.flatMap((made) => made.edits).filter((edit) => !isCounter(edit.column) && !isLastSeenStamp(edit));
  const setsSomething = added.length + edits.length > 0 || work.length < changes.length;
  return setsSomething && edits.every((edit) => setsValue(edit, sent));
}
