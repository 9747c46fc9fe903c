import type { Pass, Write } from '@onceover/contract';
import { unmatched } from '../collections.js';
import {
  NO_CHANGES,
  tableOf,
  tagged,
  type Changes,
  type Edit,
  type Entry,
  type TableChanges,
} from '../state/values.js';
import { partsOf } from './effect.js';
import { bodyFields } from './payload.js';
import { checkpointOf, type Profile } from './profile.js';
import { attemptsAt } from './writes.js';

interface Work {
  /** The tables of the effect that this write changes, and how many rows it adds to each. */
  tables: { table: string; added: number }[];
  /** Whether doing it again puts a value back. */
  toggles: boolean;
}

function ends(profile: Profile, write: Write, pass = profile.references.once[0]): [Changes, Changes] {
  const { before = [], after = [] } = checkpointOf(write, pass) ?? {};
  return [profile.read(before), profile.read(after)];
}

/** Rows need not come in the order in which they were made. */
const newAmong = (all: Entry[], earlier: Entry[]): Entry[] => unmatched(earlier, all, ({ key }) => key).extra;

/** What changed between the two ends of one write in a clean pass. */
export function changesBy(profile: Profile, write: Write, pass: Pass): Changes {
  const [before, after] = ends(profile, write, pass);
  const outcome = ({ before: row, column, to }: Edit): string => `${row.key} ${column} ${tagged(to)}`;
  return new Map(
    [...after].map(([table, { keyColumns, added, removed, edits }]) => {
      const earlier = tableOf(before, table);
      const settled = new Set(earlier.edits.map(outcome));
      const made = {
        keyColumns,
        added: newAmong(added, earlier.added),
        removed: newAmong(removed, earlier.removed),
        edits: edits.filter((edit) => !settled.has(outcome(edit))),
      };
      return [table, made];
    }),
  );
}

const summary = ({ added, removed, edits }: TableChanges): string =>
  JSON.stringify([added.map(({ row }) => row), removed.length, edits.map(({ after }) => after.row)]);

/** What one write does in a clean run. */
export function workOf(profile: Profile, write: Write): Work {
  const [before, after] = ends(profile, write);
  const tables = [...new Set([...before.keys(), ...after.keys()])].flatMap((table) => {
    const [was = NO_CHANGES, is = NO_CHANGES] = [before.get(table), after.get(table)];
    const isWork = summary(was) !== summary(is) && !profile.effect.unsteady.has(table);
    return isWork ? [{ table, added: Math.max(0, is.added.length - was.added.length) }] : [];
  });
  const toggles = partsOf(profile.effect).some(
    (part) => 'toggles' in part && part.toggles && tables.some(({ table }) => table === part.table),
  );
  return { tables, toggles };
}

/** The longest text in a write's body that the app stores, and that is no key. */
export function storedText(profile: Profile, write: Write): string | undefined {
  const [attempt] = attemptsAt(write, profile.references.once[0]);
  const stored = new Set(
    [...ends(profile, write)[1].values()].flatMap(({ added, edits }) => [
      ...added.flatMap(({ fields }) => [...fields.values()]),
      ...edits.map(({ to }) => to),
    ]),
  );
  return (attempt ? bodyFields(attempt) : [])
    .flatMap(([, cell]) =>
      typeof cell === 'string' && profile.isInput(cell) && stored.has(cell) && !/^[\d.]+$|^\[secret/.test(cell)
        ? [cell]
        : [],
    )
    .sort((a, b) => b.length - a.length)[0];
}
