import { OnceoverError, suggest } from '@onceover/contract';
import type { Delta, Probes, Row, SqlExpectation } from '@onceover/contract';
import type { Gate, Gates, Observer, OpenObserver } from '@onceover/observers';
import { AppError } from '../app/site.js';
import { Sinks } from '../sinks/sinks.js';
import { openStore, storesOf, type Surroundings } from './locators.js';

/** All of a case's stores and sinks, read as one. With several stores, a table is called `store:table`. */
export class Stores {
  readonly sinks = new Sinks();
  readonly #open = new Map<string, OpenObserver>();
  #last: { parts: Delta[]; whole: Delta } | undefined;

  constructor(readonly surroundings: Surroundings) {}

  /** Comes before the app's set-up, which may need a scratch database or a sink's address. */
  async open(): Promise<void> {
    const { testCase, values } = this.surroundings.site;
    await this.sinks.start(testCase, values);
    for (const store of storesOf(testCase)) this.#open.set(store.name, await openStore(store, this.surroundings));
  }

  get #observers(): Observer[] {
    return [...this.#open.values()].map(({ observer }) => observer);
  }

  #prefixOf(store: string): string {
    return this.#open.size > 1 ? `${store}:` : '';
  }

  async mark(): Promise<void> {
    this.sinks.mark();
    for (const observer of this.#observers) await observer.mark();
  }

  /** Gives the same array for as long as nothing changes. */
  async changes(): Promise<Delta> {
    const parts = [...(await Promise.all(this.#observers.map((observer) => observer.changes()))), this.sinks.changes()];
    if (!this.#last?.parts.every((part, index) => part === parts[index])) {
      const prefixes = [...this.#open.keys()].map((name) => this.#prefixOf(name));
      const whole = parts.flatMap((part, index) =>
        part.map((t) => ({ ...t, table: (prefixes[index] ?? '') + t.table })),
      );
      this.#last = { parts, whole };
    }
    return this.#last.whole;
  }

  assertPresent(): void {
    const absence = this.#observers.map((observer) => observer.absence()).find(Boolean);
    if (absence)
      throw new AppError(
        'store_missing',
        `${absence} Make state: name what the app writes to.`,
        this.surroundings.site,
      );
  }

  /** Each gated store, with those of `tables` that are in it under their own names. */
  #gated(tables: string[]): { gates: Gates; names: string[] }[] {
    return [...this.#open].flatMap(([store, { observer }]) => {
      const prefix = this.#prefixOf(store);
      const names = tables.filter((table) => table.startsWith(prefix)).map((table) => table.slice(prefix.length));
      return observer.gates && names.length > 0 ? [{ gates: observer.gates, names }] : [];
    });
  }

  canGate(table: string): boolean {
    return this.#gated([table]).length > 0;
  }

  holdAt(table: string): Promise<Gate> {
    const [{ gates, names }] = this.#gated([table]) as [{ gates: Gates; names: [string] }];
    return gates.holdAt(names[0]);
  }

  /** Gates what can be gated of these tables. */
  async holdWrites(tables: string[]): Promise<Gate[]> {
    const held = await Promise.all(
      this.#gated(tables).map(({ gates, names }) => gates.holdWrites(names).catch(unlessUngated)),
    );
    return held.filter((gate) => gate !== undefined);
  }

  #named(name: string | undefined): Observer {
    const observer = name === undefined ? this.#observers[0] : this.#open.get(name)?.observer;
    if (observer) return observer;
    throw new OnceoverError(
      'bad_query',
      `The case names the store "${name}". ${suggest(name!, [...this.#open.keys()])}`,
    );
  }

  #filled(sql: string): string {
    return this.surroundings.site.values.fill(sql, (value) => value.replaceAll("'", "''"));
  }

  async query({ store, query }: SqlExpectation): Promise<Row[]> {
    const observer = this.#named(store);
    if (!observer.query) throw new OnceoverError('bad_query', 'An SQL query needs a database. Name one with store:.');
    return observer.query(this.#filled(query));
  }

  /** Reads what the case's `expect:` entries ask about. */
  async probe(): Promise<Probes> {
    const { expect } = this.surroundings.site.testCase;
    const probes: Probes = { rows: [], sql: [] };
    for (const { store, table, where } of expect.rows)
      probes.rows.push(await this.#named(store).rows(table, where && this.#filled(where)));
    for (const sql of expect.sql) probes.sql.push(await this.query(sql));
    return probes;
  }

  async close(): Promise<void> {
    this.sinks.close();
    await Promise.all(
      [...this.#open.values()].map(({ observer, database }) => observer.close().finally(database?.drop)),
    );
  }
}

export function unlessUngated(error: unknown): undefined {
  if (error instanceof OnceoverError && error.code === 'no_gate') return undefined;
  throw error;
}
