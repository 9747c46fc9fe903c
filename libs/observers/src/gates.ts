import { OnceoverError } from '@onceover/contract';

/** Holds an app's writes at its store. */
export interface Gate {
  /** Writers seen parked right now; undefined where the backend cannot see them. It may be polled every few ms. */
  parked(): Promise<number | undefined>;
  /**
   * Removes every trace of the gate, and may be called again. After `holdAt`, kill the app first: its parked write
   * then never commits.
   */
  release(): Promise<void>;
}

export interface Gates {
  /** Parks all writers to these tables. Reads stay free, and the release lets the writers race on. */
  holdWrites(tables: string[]): Promise<Gate>;
  /** Parks the app as it first writes to this table. Other tables stay writable, and `parked()` is a number. */
  holdAt(table: string): Promise<Gate>;
}

export const noGate = (table: string, cause: string): OnceoverError =>
  new OnceoverError('no_gate', `Writes to ${table} cannot be held: ${cause}.`);

export const noSuchTable = (table: string): OnceoverError => noGate(table, 'the table does not exist yet');

/** Keeps the gates that are still held, so that closing an observer leaves none behind. */
export class HeldGates {
  readonly #gates = new Set<Gate>();

  add({ parked, release }: Gate): Gate {
    let released: Promise<void> | undefined;
    const gate: Gate = {
      parked: async () => (released ? 0 : parked()),
      release: () => (released ??= release().finally(() => this.#gates.delete(gate))),
    };
    this.#gates.add(gate);
    return gate;
  }

  async releaseAll(): Promise<void> {
    await Promise.allSettled([...this.#gates].map((gate) => gate.release()));
  }
}
