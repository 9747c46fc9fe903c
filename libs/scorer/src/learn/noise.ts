import type { Delta, Evidence, References } from '@onceover/contract';
import { tableOf, type Changes, type Edit, type Entry, type TableChanges, type Value } from '../state/values.js';
import { measuredTestFor } from './measurements.js';
import { Metering } from './metering.js';
import { findSideTables, isSessionStore, requestTestFor, textsOf } from './side-tables.js';

export type Ignored = Map<string, string>;

interface Context {
  ignore: Evidence['case']['ignore'];
  references: References;
  read(delta: Delta): Changes;
  isInput(value: Value): boolean;
  /** Collects what was left out, and why. */
  ignored: Ignored;
}

const LISTED = 'listed in ignore:';
const UNPROMPTED = 'changes without any write';

function ignoreTestFor(patterns: string[]): (name: string) => boolean {
  const escaped = patterns.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*'));
  // With several stores a table is `store:table`. A pattern may leave the store out, and covers JSON inside a column.
  const matcher = new RegExp(`^(?:[^:]*:)?(?:${escaped.join('|')})(?:\\..*)?$`, 'i');
  return (name) => patterns.length > 0 && matcher.test(name);
}

/** Learns what is not part of any effect, and gives a function that takes it out of a delta. */
export function learnNoise(context: Context): (delta: Delta) => Changes {
  const { references, read, isInput, ignored } = context;
  const [first, second] = references.once.map(({ delta }) => read(delta)) as [Changes, Changes];
  const beforeAnyWrite = references.once.flatMap(({ checkpoints: [earliest] }) => (earliest ? [earliest.before] : []));
  const unprompted = [...references.unprompted, ...beforeAnyWrite].flatMap((delta) => [...read(delta)]);

  const isNamed = ignoreTestFor(context.ignore);
  const recordsRequest = requestTestFor(references.once[0].exchanges);
  const growing = new Set(unprompted.filter(([, { added, removed }]) => added.length + removed.length).map(([t]) => t));
  const drifting = new Set(
    unprompted.flatMap(([table, { edits }]) =>
      edits.flatMap(({ column, before }) => [`${table}.${column}`, `${table}.${column} ${before.key}`]),
    ),
  );

  // A request log or a session is only set aside when the journey also saves something else.
  const sideTables = findSideTables(references.once[0], read, isInput);
  const metering = new Metering([first, second], unprompted);
  const whyAside = (table: string, changes: TableChanges): string | undefined =>
    sideTables.get(table) ?? (isSessionStore(table, changes) ? 'holds sessions' : undefined);
  const savesMore = [...first].some(([table, changes]) => !whyAside(table, changes) && !growing.has(table));
  const isMeasured = measuredTestFor(first, references.once[0]);

  const leaveOut = (what: string, why: string): false => {
    if (!ignored.has(what)) ignored.set(what, why);
    return false;
  };
  const isNamedRow = ignoreTestFor(context.ignore.filter((pattern) => pattern.includes('/')));
  const isUnnamedRow = (table: string, { key }: Entry): boolean =>
    !isNamedRow(`${table}/${key}`) || leaveOut(`${table}/${key}`, LISTED);
  const keepsRow = (table: string, entry: Entry): boolean =>
    !growing.has(table) ||
    (textsOf(entry).some(isInput) && !recordsRequest(entry, false)) ||
    metering.isCharge(table, entry) ||
    leaveOut(table, UNPROMPTED);
  // In a table of counters, reads may move one row and the write another.
  const isOwnRow = (table: string, { column, before }: Edit): boolean =>
    !drifting.has(`${table}.${column} ${before.key}`) &&
    [first, second].every((run) => tableOf(run, table).edits.some((edit) => edit.before.key === before.key));
  const keptEdit = (table: string, edit: Edit): Edit | false => {
    const name = `${table}.${edit.column}`;
    if (isNamed(name)) return leaveOut(name, LISTED);
    if (!isUnnamedRow(table, edit.before)) return false;
    if (isMeasured(table, edit)) return leaveOut(name, 'is a measurement');
    if (!drifting.has(name) || isOwnRow(table, edit)) return edit;
    return metering.chargeIn(table, edit) ?? leaveOut(name, UNPROMPTED);
  };
  const withoutNamed = (table: string, entry: Entry): Entry => ({
    ...entry,
    fields: new Map(
      [...entry.fields].filter(([column]) => !isNamed(`${table}.${column}`) || leaveOut(`${table}.${column}`, LISTED)),
    ),
  });

  const filterTable = (table: string, { keyColumns, added, removed, edits }: TableChanges): TableChanges => {
    const rows = (entries: Entry[]): Entry[] =>
      entries
        .filter((entry) => isUnnamedRow(table, entry) && keepsRow(table, entry))
        .map((entry) => withoutNamed(table, entry));
    return {
      keyColumns,
      added: rows(added),
      removed: rows(removed),
      edits: edits.flatMap((edit) => keptEdit(table, edit) || []),
    };
  };

  const names = [...first].flatMap(([table, { added, removed, edits }]) => [
    table,
    ...[...added, ...removed, ...edits.map(({ before }) => before)].map(({ key }) => `${table}/${key}`),
    ...[...edits.map(({ column }) => column), ...([...added, ...removed][0]?.fields.keys() ?? [])].map(
      (column) => `${table}.${column}`,
    ),
  ]);
  for (const pattern of context.ignore)
    if (!names.some(ignoreTestFor([pattern])))
      ignored.set(`${pattern} (matches nothing that the action changes)`, LISTED);

  return (delta) =>
    new Map(
      [...read(delta)]
        .filter(([table]) => !isNamed(table) || leaveOut(table, LISTED))
        .filter(([table, changes]) => {
          const why = savesMore && whyAside(table, changes);
          return !why || leaveOut(table, why);
        })
        .map(([table, changes]) => [table, filterTable(table, changes)] as const)
        .filter(([, { added, removed, edits }]) => added.length + removed.length + edits.length > 0),
    );
}
