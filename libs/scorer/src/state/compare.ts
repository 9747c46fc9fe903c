import type { Delta } from '@onceover/contract';
import { groupBy } from '../collections.js';
import type { Profile } from '../learn/profile.js';
import { combine, noted, type Assessment } from '../observation.js';
import { quoted } from '../words.js';
import { compareEdits } from './compare-edits.js';
import { compareRows, strayRows } from './compare-rows.js';
import { tableOf, type TableChanges } from './values.js';

/** Changes outside the effect. They are notes, unless a second deliberate action makes them. */
function strayChanges(profile: Profile, table: string, changes: TableChanges): Assessment[] {
  const { rows, edits, deliberateColumns, unsteady } = profile.effect;
  const strays = (['added', 'removed'] as const)
    .filter((verb) => changes[verb].length > 0 && !unsteady.has(table))
    .filter((verb) => !rows.some((effect) => effect.table === table && effect.verb === verb))
    .map((verb) => noted(strayRows(table, verb, changes[verb].length)));

  for (const [column, found] of groupBy(changes.edits, (edit) => edit.column)) {
    const name = `${table}.${column}`;
    if (unsteady.has(name) || edits.some((effect) => effect.table === table && effect.column === column)) continue;
    const { from, to } = found[0]!;
    // Each deliberate action stamps the time here too.
    if (deliberateColumns.has(name) && to === '<now>') continue;
    strays.push(
      deliberateColumns.has(name)
        ? compareEdits(profile, { table, column, expected: [], by: 'value', sameRows: true, toggles: false }, found)
        : noted(`\`${name}\` went from ${quoted(from)} to ${quoted(to)}, which no deliberate action explains.`),
    );
  }
  return strays;
}

/** Whether storage holds the effect of one action, exactly once. */
export function compareState(profile: Profile, delta: Delta): Assessment {
  const changes = profile.read(delta);
  return combine([
    ...profile.effect.rows.map((effect) => compareRows(profile, effect, tableOf(changes, effect.table)[effect.verb])),
    ...profile.effect.edits.map((effect) => {
      const found = tableOf(changes, effect.table).edits.filter(({ column }) => column === effect.column);
      return compareEdits(profile, effect, found);
    }),
    ...[...changes].flatMap(([table, tableChanges]) => strayChanges(profile, table, tableChanges)),
  ]);
}

/** The tables in which some of the effect has yet to appear. */
export const lackingTables = (profile: Profile, delta: Delta): string[] =>
  compareState(profile, delta).observations.flatMap(({ kind, table }) =>
    kind === 'missing' || kind === 'altered' ? [table!] : [],
  );
