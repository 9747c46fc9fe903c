import { plural } from '@onceover/contract';
import type { Delta, Evidence, Finding } from '@onceover/contract';
import { clockOf } from './learn/clock.js';
import { partsOf, REFERENCE, type EditsEffect, type RowsEffect } from './learn/effect.js';
import { learn, type Profile } from './learn/profile.js';
import { isReceiptTable } from './state/bookkeeping.js';
import { stepOf, tableOf, toChanges, valueOf } from './state/values.js';
import type { Changes, Edit, Entry, Value } from './state/values.js';
import { excerpt } from './words.js';

/** Steady within one run, and different in the next: masks, times, dates, and ids that a set-up command drew. */
const OF_ITS_RUN = /\[secret:|<now>|<time |\d{4}-\d\d-\d\d|\p{AHex}{8}-\p{AHex}{4}-|\p{AHex}{16}/u;

const show = (value: Value): string => (typeof value === 'string' ? `"${excerpt(value)}"` : String(value));

function keeps(column: string, was: Value, now: Value): boolean {
  if (was === null || was === now) return true;
  if (now === null || now === '') return false;
  if (column.endsWith('.length')) return Number(now) >= Number(was);
  return typeof was === 'string' && (OF_ITS_RUN.test(was) || REFERENCE.test(column));
}

/** The first of `wanted` that has no partner of its own among `found`. */
function firstUnmatched<Item>(
  wanted: Item[],
  found: Item[],
  fits: (was: Item, now: Item) => boolean,
): Item | undefined {
  const left = [...found];
  for (const was of wanted) {
    const index = left.findIndex((now) => fits(was, now));
    if (index < 0) return was;
    left.splice(index, 1);
  }
  return undefined;
}

function lostRows({ table, verb, expected, columns }: RowsEffect, now: Changes): string | undefined {
  const found = tableOf(now, table)[verb];
  if (found.length < expected.length)
    return `One action ${verb} ${plural(expected.length, 'row')} in \`${table}\` before the repair, and ${found.length} after it.`;
  // A repair may well change what a receipt holds.
  if (verb === 'removed' || isReceiptTable(table)) return undefined;
  for (const [column, by] of columns) {
    const fits = (was: Entry, is: Entry): boolean =>
      by === 'value' ? keeps(column, valueOf(was, column), valueOf(is, column)) : valueOf(is, column) !== null;
    const lost = firstUnmatched(expected, found, fits);
    if (lost)
      return `One action saved ${show(valueOf(lost, column))} in \`${table}.${column}\` before the repair, and no longer does.`;
  }
  return undefined;
}

function lostEdits({ table, column, expected, by }: EditsEffect, now: Changes): string | undefined {
  const found = tableOf(now, table).edits.filter((edit) => edit.column === column);
  const fits = (was: Edit, is: Edit): boolean =>
    by === 'change' || (by === 'step' && stepOf(was) === stepOf(is)) || keeps(column, was.to, is.to);
  const lost = firstUnmatched(expected, found, fits);
  if (!lost) return undefined;
  return `One action changed \`${table}.${column}\` from ${show(lost.from)} to ${show(lost.to)} before the repair, and no longer does.`;
}

/** A refusal is honest, so the control of one run allows it. It is still no repair of an action that could be repeated. */
function lostSecondAction(before: Profile, after: Profile, now: Changes): string | undefined {
  if (!before.acceptedAgain) return undefined;
  const again = before.read(before.references.twice.delta);
  const lost = before.effect.rows.find(
    ({ table, verb, expected }) =>
      expected.length > 0 && tableOf(now, table)[verb].length < tableOf(again, table)[verb].length,
  );
  if (lost)
    return `A second, deliberate action was saved in \`${lost.table}\` before the repair, and ${after.acceptedAgain ? 'no longer is' : 'is now refused'}.`;
  return after.acceptedAgain
    ? undefined
    : 'A second, deliberate action was accepted before the repair, and is now refused.';
}

/** What the app saved when it failed, and does not save now. New tables and columns are no loss. */
export function findLostEffect(failed: Evidence, repaired: Evidence): Finding[] {
  if (!failed.references || !repaired.references) return [];
  const before = learn(failed, failed.references);
  // What the later run took for noise still counts.
  const read = (delta: Delta): Changes => toChanges(delta, clockOf(repaired));
  const now = read(repaired.references.once[0].delta);
  const findings = partsOf(before.effect).flatMap((part): Finding[] => {
    const message = 'verb' in part ? lostRows(part, now) : lostEdits(part, now);
    const repair = 'Keep saving all that the action saved. If this change is meant, prepare a new experiment.';
    return message ? [{ kind: 'missing', message, table: part.table, defect: 'saves_less', repair }] : [];
  });
  if (findings.length > 0 || repaired.case.repeat === 'same') return findings;
  const after = learn(repaired, repaired.references);
  const message = lostSecondAction(before, after, read(repaired.references.twice.delta));
  const repair =
    'Identify the intent, not its content: a new intent gets a new key. If a repeat is meant to be refused, prepare a case with "repeat: same".';
  return message ? [{ kind: 'intent_swallowed', message, defect: 'over_eager_deduplication', repair }] : [];
}
