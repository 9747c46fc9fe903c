import { randomBytes } from 'node:crypto';
import type { ChaosRule } from '@onceover/faults';
import type { Database } from '@onceover/sqlite';

/** A request waits for its claim, and all other traffic with it. */
const CLAIM_WAIT_MS = 1000;

export class ChaosRules {
  readonly #database: Database;
  #isStuck = false;

  constructor(database: Database) {
    this.#database = database;
  }

  add(given: Omit<ChaosRule, 'id' | 'hits'>): ChaosRule {
    const id = `chaos-${randomBytes(4).toString('hex')}`;
    this.#database.prepare('INSERT INTO chaos_rules (id, hits, rule) VALUES (?, 0, ?)').run(id, JSON.stringify(given));
    return { id, ...given, hits: 0 };
  }

  /** Newest first, which is the order in which they are tried. */
  list(): ChaosRule[] {
    return this.#database
      .prepare<[], { id: string; hits: number; rule: string }>('SELECT * FROM chaos_rules ORDER BY rowid DESC')
      .all()
      .map(({ id, hits, rule }) => ({ id, ...JSON.parse(rule), hits }));
  }

  /** Takes one of the first N hits that all proxies share. While the store cannot be written, each counts by itself. */
  readonly claim = ({ id, first }: ChaosRule): boolean => {
    const usualWait = this.#database.pragma('busy_timeout', { simple: true });
    try {
      this.#database.pragma(`busy_timeout = ${this.#isStuck ? 0 : CLAIM_WAIT_MS}`);
      const claiming =
        'UPDATE chaos_rules SET claimed = max(claimed, hits) + 1 WHERE id = ? AND max(claimed, hits) < ?';
      const { changes } = this.#database.prepare(claiming).run(id, first);
      this.#isStuck = false;
      return changes > 0;
    } catch {
      this.#isStuck = true;
      return true;
    } finally {
      this.#database.pragma(`busy_timeout = ${usualWait}`);
    }
  };

  countHit(id: string): void {
    this.#database.prepare('UPDATE chaos_rules SET hits = hits + 1 WHERE id = ?').run(id);
  }

  /** Removes one rule, or all, and says how many went. */
  remove(id?: string): number {
    return this.#database.prepare('DELETE FROM chaos_rules WHERE id = coalesce(?, id)').run(id ?? null).changes;
  }
}
