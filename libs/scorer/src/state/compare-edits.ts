import { plural } from '@onceover/contract';
import { groupBy, unmatched } from '../collections.js';
import { editSignature, partsOf, rowKey, type EditsEffect } from '../learn/effect.js';
import type { Profile } from '../learn/profile.js';
import { noted, NOTHING, observed, type Assessment, type Observation } from '../observation.js';
import { quoted, signed, times } from '../words.js';
import { isCounter } from './bookkeeping.js';
import { shown } from './compare-rows.js';
import { stepOf, storedValue, type Edit } from './values.js';

type Difference = Pick<Observation, 'kind' | 'message'>;

export function describeEdit({ by }: Pick<EditsEffect, 'by'>, edit: Edit): string {
  const step = stepOf(edit);
  if (by === 'change') return 'a new value';
  return by === 'step' && step !== undefined ? signed(step) : quoted(storedValue(edit.after, edit.column));
}

function wrongValue(effect: EditsEffect, name: string, wanted: Edit, found: Edit): Difference {
  const values = `expected ${describeEdit(effect, wanted)}, found ${describeEdit(effect, found)}`;
  const [step = NaN, actual = NaN] = [stepOf(wanted), stepOf(found)];
  const factor = Number((actual / step).toFixed(6));
  if (Number.isInteger(factor) && factor > 1)
    return {
      kind: 'repeated',
      message: `One action ${step < 0 ? 'debited' : 'raised'} ${name} ${times(factor)}: ${values}.`,
    };
  // In a journey of several writes, one of them done again overshoots by only its share.
  if (factor > 1) return { kind: 'repeated', message: `One action moved ${name} too far: ${values}.` };
  const [clean, stored] = [wanted, found].map((edit) => describeEdit({ by: 'value' }, edit));
  return { kind: 'altered', message: `${name} is not what the action saves: expected ${clean}, found ${stored}.` };
}

function difference(effect: EditsEffect, found: Edit[]): Difference | undefined {
  const { missing, extra } = unmatched(effect.expected, found, (edit) => editSignature(effect, edit));
  const name = `\`${effect.table}.${effect.column}\``;
  const [wanted] = missing;
  if (!wanted) {
    const message = `One action changed ${name} in ${plural(found.length, 'row')}: expected ${effect.expected.length}.`;
    return extra.length > 0 ? { kind: 'repeated', message } : undefined;
  }
  const [sameRow] = groupBy(extra, (edit) => rowKey(effect, edit)).get(rowKey(effect, wanted)) ?? [];
  if (sameRow) return wrongValue(effect, name, wanted, sameRow);
  return effect.toggles
    ? { kind: 'undone', message: `${name} is back at ${quoted(wanted.from)}: expected ${quoted(wanted.to)}.` }
    : { kind: 'missing', message: `${name} did not change: expected ${describeEdit(effect, wanted)}.` };
}

/** Holds what a scenario did to one column against what one clean action does to it. */
export function compareEdits(profile: Profile, effect: EditsEffect, found: Edit[]): Assessment {
  const problem = difference(effect, found);
  if (!problem) return NOTHING;
  // A counter is the action's point when the action saves nothing else.
  const savesMore = partsOf(profile.effect).some((part) => !('column' in part && isCounter(part.column)));
  const counts = isCounter(effect.column) && found.every((edit) => (stepOf(edit) ?? 1) > 0);
  if (counts && savesMore) return noted(problem.message);
  const rows = (edits: Edit[]): Observation['found'] => shown(edits.map(({ after }) => after));
  return observed({ ...problem, table: effect.table, expected: rows(effect.expected), found: rows(found) });
}
