import { isSinkTable, plural, type Row } from '@onceover/contract';
import { unmatched } from '../collections.js';
import { rowSignature, type RowsEffect } from '../learn/effect.js';
import type { Profile } from '../learn/profile.js';
import { combine, noted, NOTHING, observed, type Assessment } from '../observation.js';
import { quoted, times } from '../words.js';
import { isCounter, isQuantity, isReceiptTable, speaksOfAttempts } from './bookkeeping.js';
import { withoutMarkedRepeats } from './messages.js';
import { stepOf, storedValue, valueOf, type Entry } from './values.js';

const MAX_ROWS_SHOWN = 10;
/** Pairing near matches is quadratic. Past this many, rows are only counted. */
const MAX_PAIRED = 200;

export const shown = (entries: Entry[]): Row[] => entries.slice(0, MAX_ROWS_SHOWN).map(({ row }) => row);

function differingColumns({ columns }: RowsEffect, a: Entry, b: Entry): string[] {
  return [...columns]
    .filter(([column, by]) => {
      const [left, right] = [valueOf(a, column), valueOf(b, column)];
      return by === 'value' ? left !== right : (left === null) !== (right === null);
    })
    .map(([column]) => column);
}

function nearest(effect: RowsEffect, entry: Entry, candidates: Entry[]): Entry | undefined {
  const distances = candidates.slice(0, MAX_PAIRED).map((other) => differingColumns(effect, entry, other).length);
  return candidates[distances.indexOf(Math.min(...distances))];
}

const holdsInput = (profile: Profile, entry: Entry): boolean => [...entry.fields.values()].some(profile.isInput);

/** A second copy may differ where the app kept it unique: a slug with "-2", the next position. */
function isCopy(profile: Profile, effect: RowsEffect, entry: Entry): boolean {
  const original = nearest(effect, entry, effect.deliberate)!;
  const differing = differingColumns(effect, entry, original);
  if (differing.some((column) => speaksOfAttempts(column) || speaksOfAttempts(valueOf(entry, column)))) return false;
  if (isReceiptTable(effect.table)) return false;
  const isVariant = (column: string): boolean => {
    const [was, is] = [valueOf(original, column), valueOf(entry, column)];
    return typeof was !== 'string' || was.includes('{intent}') || String(is).includes(was);
  };
  return holdsInput(profile, entry) || differing.every(isVariant);
}

function isHarmless(profile: Profile, table: string, column: string, expected: Entry, found: Entry): boolean {
  const [from, to] = [valueOf(expected, column), valueOf(found, column)];
  if (isCounter(column) || speaksOfAttempts(to)) return true;
  if (profile.effect.deliberateColumns.has(`${table}.${column}`)) return false;
  const countsFromOne = from === 1 && (stepOf({ from, to }) ?? 0) > 0 && (isReceiptTable(table) || !isQuantity(column));
  return !from || countsFromOne;
}

function comparePair(profile: Profile, effect: RowsEffect, expected: Entry, found: Entry): Assessment {
  const { table } = effect;
  return combine(
    differingColumns(effect, expected, found).map((column) => {
      const [from, to] = [valueOf(expected, column), valueOf(found, column)];
      const values = `expected ${quoted(storedValue(expected, column))}, found ${quoted(storedValue(found, column))}`;
      if (isHarmless(profile, table, column, expected, found))
        return noted(`\`${table}.${column}\` differs: ${values}.`);
      const factor = typeof from === 'number' && typeof to === 'number' ? to / from : 0;
      const isMultiple = Number.isInteger(factor) && factor > 1;
      return observed({
        kind: isMultiple ? 'repeated' : 'altered',
        message: isMultiple
          ? `One action counted \`${table}.${column}\` ${times(factor)}: ${values}.`
          : `\`${table}.${column}\` is not what the action saves: ${values}.`,
        table,
        expected: shown([expected]),
        found: shown([found]),
      });
    }),
  );
}

/** Holds the rows that a scenario added to a table, or removed from it, against those of one clean action. */
export function compareRows(profile: Profile, effect: RowsEffect, all: Entry[]): Assessment {
  const { table, verb } = effect;
  const [expected, found] = [withoutMarkedRepeats(effect, effect.expected), withoutMarkedRepeats(effect, all)];
  const signature = (entry: Entry): string => rowSignature(effect, entry);
  const { missing, extra } = unmatched(expected, found, signature);

  const pairs = missing.splice(0, Math.min(extra.length, MAX_PAIRED)).map((wanted) => {
    const match = nearest(effect, wanted, extra)!;
    extra.splice(extra.indexOf(match), 1);
    return comparePair(profile, effect, wanted, match);
  });
  const deliberate = new Set(effect.deliberate.map(signature));
  const copies = extra.filter((e) => verb === 'removed' || deliberate.has(signature(e)) || isCopy(profile, effect, e));

  const rows = { table, expected: shown(expected), found: shown(found) };
  const did = (count: number): string => {
    if (isSinkTable(table)) return `sent ${plural(count, 'message')} to`;
    return verb === 'added' ? `saved ${plural(count, 'row')} in` : `removed ${plural(count, 'row')} from`;
  };
  const counted = (kind: 'repeated' | 'missing', count: number): Assessment =>
    observed({ kind, message: `One action ${did(count)} \`${table}\`: expected ${expected.length}.`, ...rows });
  return combine([
    copies.length > 0 ? counted('repeated', expected.length + copies.length) : NOTHING,
    missing.length > 0 ? counted('missing', expected.length - missing.length) : NOTHING,
    ...pairs,
    all.length > found.length
      ? noted(`A message reached \`${table}\` again with the same id, by which its receiver can tell.`)
      : NOTHING,
    extra.length > copies.length ? noted(strayRows(table, verb, extra.length - copies.length)) : NOTHING,
  ]);
}

export const strayRows = (table: string, verb: RowsEffect['verb'], count: number): string =>
  `\`${table}\` ${verb === 'added' ? 'gained' : 'lost'} ${plural(count, 'row')} that no deliberate action explains.`;
