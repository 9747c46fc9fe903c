import { randomBytes } from 'node:crypto';
import type { ChaosRule } from '@onceover/faults';
import type { Database } from '@onceover/sqlite';

export class ChaosRules {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  add(given: Omit<ChaosRule, 'id' | 'hits'>): ChaosRule {
    const id = `chaos-${randomBytes(4).toString('hex')}`;
    this.#database.prepare('INSERT INTO chaos_rules VALUES (?, 0, ?)').run(id, JSON.stringify(given));
    return { id, ...given, hits: 0 };
  }

  /** Newest first, which is the order in which they are tried. */
  list(): ChaosRule[] {
    return this.#database
      .prepare<[], { id: string; hits: number; rule: string }>('SELECT * FROM chaos_rules ORDER BY rowid DESC')
      .all()
      .map(({ id, hits, rule }) => ({ id, ...JSON.parse(rule), hits }));
  }

  countHit(id: string): void {
    this.#database.prepare('UPDATE chaos_rules SET hits = hits + 1 WHERE id = ?').run(id);
  }

  /** Removes one rule, or all, and says how many went. */
  remove(id?: string): number {
    return this.#database.prepare('DELETE FROM chaos_rules WHERE id = coalesce(?, id)').run(id ?? null).changes;
  }
}
