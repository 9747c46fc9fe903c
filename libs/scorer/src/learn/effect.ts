import { groupBy, sameItems } from '../collections.js';
import { isLastSeenStamp, isReceiptTable } from '../state/bookkeeping.js';
import { editsBetween, stepOf, tableOf, tagged, valueOf } from '../state/values.js';
import type { Changes, Edit, Entry, Value } from '../state/values.js';
import type { Ignored } from './noise.js';

/** The rows that one action adds to a table, or removes from it. */
export interface RowsEffect {
  table: string;
  verb: 'added' | 'removed';
  expected: Entry[];
  /** What a row must show in this column: its value, or only whether it has one. */
  columns: Map<string, 'value' | 'presence'>;
  /** Every row that a deliberate action left here at any moment. */
  deliberate: Entry[];
}

/** What one action does to a column of rows that were already there. */
export interface EditsEffect {
  table: string;
  column: string;
  expected: Edit[];
  /** What both clean runs agree on: the distance moved, the new value, or only that it changed. */
  by: 'step' | 'value' | 'change';
  /** Whether both clean runs changed the rows with the same keys. */
  sameRows: boolean;
  /** Whether doing the action again puts the old value back. */
  toggles: boolean;
}

export interface Effect {
  rows: RowsEffect[];
  edits: EditsEffect[];
  /** `table.column` for each column that some deliberate action changes. */
  deliberateColumns: Set<string>;
  /** Tables and columns that the two clean runs changed differently. */
  unsteady: Set<string>;
}

interface CleanRuns {
  first: Changes;
  second: Changes;
  /** The second deliberate action, when the app accepted it. */
  again: Changes;
  /** The first run after each of its writes. */
  stages: Changes[];
}

const VARIES = 'differs between clean runs';
/** These can agree in every clean run by chance. */
const MEASUREMENT = /(_ms|Ms|_us|_ns)$|elapsed|latency|took|(^|_)(pid|port)$/;
export const REFERENCE = /(^id|_id|Id|ID)$/;

export function rowSignature({ columns }: RowsEffect, entry: Entry): string {
  return JSON.stringify(
    [...columns].map(([column, by]) =>
      by === 'value' ? tagged(valueOf(entry, column)) : valueOf(entry, column) !== null,
    ),
  );
}

export const rowKey = ({ sameRows }: Pick<EditsEffect, 'sameRows'>, edit: Edit): string =>
  sameRows ? edit.before.key : '';

export function editSignature(effect: Pick<EditsEffect, 'by' | 'sameRows'>, edit: Edit): string {
  const outcome = { step: stepOf(edit), value: tagged(edit.to), change: '' }[effect.by];
  return JSON.stringify([rowKey(effect, edit), outcome]);
}

class Learner {
  readonly effect: Effect = { rows: [], edits: [], deliberateColumns: new Set(), unsteady: new Set() };
  readonly #newKeys: Set<string>;

  constructor(
    readonly runs: CleanRuns,
    readonly ignored: Ignored,
  ) {
    this.#newKeys = new Set([...runs.first.values()].flatMap(({ added }) => added.map(({ key }) => key)));
  }

  /** A rolled-back attempt can use up an id, so a new row's number is never part of the effect. */
  #isIncidental(column: string, value: Value): boolean {
    return (
      MEASUREMENT.test(column) || (REFERENCE.test(column) && typeof value === 'number' && this.#newKeys.has(`${value}`))
    );
  }

  get #addsRows(): boolean {
    return this.#newKeys.size > 0;
  }

  #unsteady(name: string): void {
    this.effect.unsteady.add(name);
    this.ignored.set(name, VARIES);
  }

  learnRows(table: string, verb: RowsEffect['verb']): void {
    const { first, second, again, stages } = this.runs;
    const rowsIn = (changes: Changes): Entry[] => tableOf(changes, table)[verb];
    const expected = rowsIn(first);
    if (expected.length !== rowsIn(second).length) return this.#unsteady(table);
    const samples = [...expected, ...rowsIn(second), ...rowsIn(again)];
    const deliberate = [...samples, ...stages.flatMap(rowsIn)];
    if (deliberate.length === 0) return;

    const models = expected.length > 0 ? expected : deliberate;
    const columns: RowsEffect['columns'] = new Map();
    for (const column of new Set(models.flatMap(({ fields }) => [...fields.keys()]))) {
      const cell = (entry: Entry): string => tagged(valueOf(entry, column));
      const known = new Set(models.map(cell));
      const isSteady =
        sameItems(expected, rowsIn(second), cell) &&
        samples.every((entry) => known.has(cell(entry))) &&
        !models.some((entry) => this.#isIncidental(column, valueOf(entry, column)));
      if (isSteady) columns.set(column, 'value');
      else if (samples.every((entry) => valueOf(entry, column) !== null)) columns.set(column, 'presence');
      if (!isSteady) this.ignored.set(`${table}.${column}`, VARIES);
      else if (valueOf(models[0]!, column) === '<now>') this.ignored.set(`${table}.${column}`, 'holds the time');
    }
    this.effect.rows.push({ table, verb, expected, columns, deliberate });
  }

  learnEdits(table: string): void {
    const byColumn = (changes: Changes): Map<string, Edit[]> => groupBy(tableOf(changes, table).edits, (e) => e.column);
    const [first, second, again] = [byColumn(this.runs.first), byColumn(this.runs.second), byColumn(this.runs.again)];
    for (const column of new Set([...first.keys(), ...second.keys()])) {
      const [expected = [], others = []] = [first.get(column), second.get(column)];
      if (expected.length !== others.length) {
        this.#unsteady(`${table}.${column}`);
        continue;
      }
      if (expected.every(isLastSeenStamp) && this.#addsRows) continue;
      const sameRows = sameItems(expected, others, (edit) => edit.before.key);
      const agreeOn = (by: EditsEffect['by']): boolean =>
        !expected.some(
          (edit) => this.#isIncidental(column, edit.to) || (by === 'step' && stepOf(edit) === undefined),
        ) && sameItems(expected, others, (edit) => editSignature({ by, sameRows }, edit));
      const by = (['step', 'value'] as const).find(agreeOn) ?? 'change';
      if (by === 'change') this.ignored.set(`${table}.${column}`, VARIES);
      const toggles = again.get(column)?.[0]?.to === expected[0]!.from;
      this.effect.edits.push({ table, column, expected, by, sameRows, toggles });
    }
  }

  learnDeliberateColumns(table: string): void {
    const { first, again, stages } = this.runs;
    const finished = new Map(tableOf(first, table).added.map((entry) => [entry.key, entry]));
    const editsToNewRows = stages
      .flatMap((stage) => tableOf(stage, table).added)
      .flatMap((early) => (early.key && finished.has(early.key) ? editsBetween(early, finished.get(early.key)!) : []));
    const edits = [first, again, ...stages].flatMap((changes) => tableOf(changes, table).edits);
    for (const { column } of [...edits, ...editsToNewRows]) this.effect.deliberateColumns.add(`${table}.${column}`);
  }
}

/** The effect of one intent: what the clean runs agree on. */
export function learnEffect(runs: CleanRuns, ignored: Ignored): Effect {
  const learner = new Learner(runs, ignored);
  for (const table of new Set(
    [runs.first, runs.second, runs.again, ...runs.stages].flatMap((run) => [...run.keys()]),
  )) {
    learner.learnRows(table, 'added');
    learner.learnRows(table, 'removed');
    learner.learnEdits(table);
    learner.learnDeliberateColumns(table);
  }
  // Findings follow this order, and the user's own record should come before the app's notes about it.
  learner.effect.rows.sort((a, b) => Number(isReceiptTable(a.table)) - Number(isReceiptTable(b.table)));
  return learner.effect;
}

export const partsOf = ({ rows, edits }: Effect): (RowsEffect | EditsEffect)[] =>
  [...rows, ...edits].filter(({ expected }) => expected.length > 0);
