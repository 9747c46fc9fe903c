import type { CompiledQuery, Compilable, Kysely } from 'kysely';
import type { Transaction } from './backend.js';
import type { Tables } from './tables.js';

class Slot {
  constructor(readonly name: PropertyKey) {}
}

/**
 * Builds a query once for each dialect, which costs more than SQLite takes to run it. `build` is given stand-ins, and
 * must pass them on without looking at them.
 */
export function prepared<Values extends object, Row>(
  build: (db: Kysely<Tables>, values: Values) => Compilable<Row>,
): (transaction: Transaction, values: Values) => Promise<Row[]> {
  const compiled = new WeakMap<object, CompiledQuery<Row>>();
  const slots = new Proxy({} as Values, { get: (_, name) => new Slot(name) });
  return async ({ db }, values) => {
    const { adapter } = db.getExecutor();
    const query = compiled.get(adapter) ?? build(db, slots).compile();
    compiled.set(adapter, query);
    const parameters = query.parameters.map((one) => (one instanceof Slot ? values[one.name as keyof Values] : one));
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  };
}

/** The named values alone, as a row to insert. */
export const pick = <Values, Key extends keyof Values>(values: Values, keys: readonly Key[]): Pick<Values, Key> =>
  Object.fromEntries(keys.map((key) => [key, values[key]])) as Pick<Values, Key>;
