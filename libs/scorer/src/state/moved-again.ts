import type { Delta } from '@onceover/contract';
import type { EditsEffect } from '../learn/effect.js';
import type { Profile } from '../learn/profile.js';
import { combine, NOTHING, observed, type Assessment } from '../observation.js';
import { excerpt } from '../words.js';
import { isCounter } from './bookkeeping.js';
import { stepOf, tableOf, type Edit } from './values.js';

/** A debit or an appended text. A value that merely rises could be a clock. */
function accumulates(edit: Pick<Edit, 'from' | 'to' | 'column'>): boolean {
  const { from, to, column } = edit;
  const step = stepOf(edit);
  if (step !== undefined) return step < 0 || (step > 0 && /amount|cents|credit|balance|total|points/i.test(column));
  return typeof to === 'string' && to.length > String(from ?? '').length && to.startsWith(String(from ?? ''));
}

/** A change whose size differs from run to run can still be seen to happen again. */
function movedAgain(
  profile: Profile,
  { table, column, by, expected }: EditsEffect,
  committed: Delta,
  final: Delta,
): Assessment {
  if (by !== 'change' || isCounter(column) || !expected.every(accumulates)) return NOTHING;
  const [first, last] = [committed, final].map((delta) =>
    tableOf(profile.read(delta), table).edits.find((edit) => edit.column === column),
  );
  if (!first || !last || first.before.key !== last.before.key || !accumulates({ column, from: first.to, to: last.to }))
    return NOTHING;
  const [was, is] = [first, last].map(({ to }) => excerpt(String(to), 60));
  const message = `One action changed \`${table}.${column}\` twice: to ${was} when it committed, and then to ${is}.`;
  return observed({ kind: 'repeated', message, table, expected: [first.after.row], found: [last.after.row] });
}

export const checkMovedAgain = (profile: Profile, committed: Delta, final: Delta): Assessment =>
  combine(profile.effect.edits.map((effect) => movedAgain(profile, effect, committed, final)));
