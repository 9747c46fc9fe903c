import { randomUUID } from 'node:crypto';
import { Contract } from '@onceover/drift';
import type { Database } from '@onceover/sqlite';

/** The learned contract of each upstream, held in memory between saves. */
export class Contracts {
  readonly #database: Database;
  readonly #held = new Map<string, { contract: Contract; revision?: string; changed: boolean }>();

  constructor(database: Database) {
    this.#database = database;
  }

  upstreams(): string[] {
    return this.#database.prepare('SELECT upstream FROM contracts ORDER BY upstream').pluck().all() as string[];
  }

  read(upstream: string): Contract {
    if (!this.#held.has(upstream)) {
      const row = this.#database
        .prepare<[string], { revision: string; saved: string }>(
          'SELECT revision, saved FROM contracts WHERE upstream = ?',
        )
        .get(upstream);
      this.#held.set(upstream, { contract: new Contract(row?.saved), revision: row?.revision, changed: false });
    }
    return this.#held.get(upstream)!.contract;
  }

  /** Like `read`, for a caller that will change it. */
  edit(upstream: string): Contract {
    const contract = this.read(upstream);
    this.#held.get(upstream)!.changed = true;
    return contract;
  }

  /** Call it in a transaction. Where another process saved first, its contract wins, since that may be a user's accept. */
  save(): void {
    for (const [upstream, held] of this.#held) {
      const revision = this.#database
        .prepare('SELECT revision FROM contracts WHERE upstream = ?')
        .pluck()
        .get(upstream);
      if (revision !== held.revision) this.#held.delete(upstream);
      else if (held.changed) {
        Object.assign(held, { revision: randomUUID(), changed: false });
        this.#database
          .prepare('REPLACE INTO contracts VALUES (?, ?, ?)')
          .run(upstream, held.revision, held.contract.save());
      }
    }
  }

  /** Drops what is held, so that the next use reads the store. */
  release(): void {
    this.#held.clear();
  }
}
