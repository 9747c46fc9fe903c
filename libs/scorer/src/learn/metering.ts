import { stepOf, tableOf, valueOf, type Changes, type Edit, type Entry, type TableChanges } from '../state/values.js';

/** A write's charge is told from what reads cost, in the same column, when it is this many times as large. */
const MARGIN = 10;

/** For apps that charge a little for each read and much for the write: finds the write's share of such changes. */
export class Metering {
  constructor(
    /** The two clean runs. */
    readonly clean: Changes[],
    readonly unprompted: [string, TableChanges][],
  ) {}

  #readCost(table: string, amountsIn: (changes: TableChanges) => unknown[]): number {
    const amounts = this.unprompted.flatMap(([name, changes]) => (name === table ? amountsIn(changes) : []));
    return amounts.reduce<number>(
      (most, amount) => Math.max(most, typeof amount === 'number' ? Math.abs(amount) : 0),
      0,
    );
  }

  /** An edit rounded to a whole number of charges, if its column is charged and it holds any. */
  chargeIn(table: string, edit: Edit): Edit | undefined {
    const stepsIn = ({ edits }: TableChanges): (number | undefined)[] =>
      edits.filter(({ column }) => column === edit.column).map(stepOf);
    const cost = this.#readCost(table, stepsIn);
    const [charge = 0] = stepsIn(tableOf(this.clean[0]!, table));
    const count = Math.round((stepOf(edit) ?? 0) / charge);
    const isCharged = cost > 0 && charge < 0 && -charge >= MARGIN * cost && typeof edit.from === 'number';
    return isCharged && count > 0 ? { ...edit, to: (edit.from as number) + count * charge } : undefined;
  }

  /** Whether a ledger row debits far more than reads do, as a row of each clean run does. */
  isCharge(table: string, entry: Entry): boolean {
    return [...entry.fields].some(([column, amount]) => {
      if (typeof amount !== 'number' || !/amount|cents|credit|delta|price|cost|points|units/i.test(column))
        return false;
      const cost = this.#readCost(table, ({ added }) => added.map((row) => valueOf(row, column)));
      const isUsual = this.clean.every((run) =>
        tableOf(run, table).added.some((row) => valueOf(row, column) === amount),
      );
      return cost > 0 && Math.abs(amount) >= MARGIN * cost && isUsual;
    });
  }
}
