import type { Database } from 'better-sqlite3';

/** Remembers which record each intent's key produced. */
export interface Receipts {
  get(key: string): number | undefined;
  set(key: string, id: number): unknown;
}

function durable(database: Database): Receipts {
  database.exec('CREATE TABLE IF NOT EXISTS receipts (key TEXT PRIMARY KEY, record_id INTEGER NOT NULL)');
  return {
    get: (key) => database.prepare<[string], number>('SELECT record_id FROM receipts WHERE key = ?').pluck().get(key),
    set: (key, id) => database.prepare('INSERT INTO receipts VALUES (?, ?)').run(key, id),
  };
}

/** The whole difference between an example's three variants. */
function receiptsFor(variant: string | undefined, database: Database): Receipts {
  if (variant === 'repaired') return durable(database);
  if (variant === 'half-repaired') return new Map<string, number>();
  return { get: () => undefined, set: () => {} };
}

/** Gives a function that does a piece of work in one transaction, unless $VARIANT has a receipt for its key. */
export function oncePerKey(database: Database): (key: string, work: () => number) => number {
  const receipts = receiptsFor(process.env.VARIANT, database);
  return database.transaction((key: string, work: () => number) => {
    const known = receipts.get(key);
    if (known !== undefined) return known;
    const id = work();
    receipts.set(key, id);
    return id;
  }).immediate;
}
