import { randomUUID } from 'node:crypto';
import { Contract, type AuditOptions, type Finding, type Sample } from '@onceover/drift';
import type { Database } from '@onceover/sqlite';

interface Held {
  contract: Contract;
  revision?: string;
  changed: boolean;
  /** What it has observed since it was saved, and how many of those may be kept. */
  unsaved: [Sample, AuditOptions][];
  room?: number;
}

/** Holding samples slows a busy proxy. One that runs alone can only be overtaken by a command, so it holds few. */
const ROOM_WHEN_ALONE = 64;
/** More than come between two saves, unless the store is stuck. */
const MOST_UNSAVED = 20_000;

/** The learned contract of each upstream, held in memory between saves. */
export class Contracts {
  readonly #database: Database;
  readonly #held = new Map<string, Held>();

  constructor(database: Database) {
    this.#database = database;
  }

  upstreams(): string[] {
    return this.#database.prepare('SELECT upstream FROM contracts ORDER BY upstream').pluck().all() as string[];
  }

  read(upstream: string): Contract {
    return this.#hold(upstream).contract;
  }

  /** Like `read`, for a caller that will change it and save it in one transaction. */
  edit(upstream: string): Contract {
    return Object.assign(this.#hold(upstream), { changed: true }).contract;
  }

  observe(upstream: string, sample: Sample, options: AuditOptions): Finding[] {
    const held = this.#hold(upstream);
    held.changed = true;
    held.room ??= this.#countProxies() > 1 ? MOST_UNSAVED : ROOM_WHEN_ALONE;
    if (held.unsaved.length < held.room) held.unsaved.push([sample, options]);
    return held.contract.observe(sample, options);
  }

  /** Call it in a transaction. Where another process saved first, its contract is taught what this one saw since. */
  save(): void {
    for (const [upstream, held] of this.#held) {
      const unsaved = held.unsaved.splice(0);
      held.room = undefined;
      if (this.#stored(upstream, 'revision') !== held.revision) {
        held.contract.load(this.#stored(upstream, 'saved'));
        Object.assign(held, { revision: this.#stored(upstream, 'revision'), changed: unsaved.length > 0 });
        for (const [sample, options] of unsaved) held.contract.observe(sample, options);
      }
      if (!held.changed) continue;
      Object.assign(held, { revision: randomUUID(), changed: false });
      this.#database
        .prepare('REPLACE INTO contracts VALUES (?, ?, ?)')
        .run(upstream, held.revision, held.contract.save());
    }
  }

  /** Drops what is held, so that the next use reads the store. */
  release(): void {
    this.#held.clear();
  }

  #hold(upstream: string): Held {
    let held = this.#held.get(upstream);
    if (!held) {
      // The revision is read first. If a save comes between, it is the stale one, and the contract is loaded again.
      const revision = this.#stored(upstream, 'revision');
      held = { contract: new Contract(this.#stored(upstream, 'saved')), revision, changed: false, unsaved: [] };
      this.#held.set(upstream, held);
    }
    return held;
  }

  #stored(upstream: string, column: 'revision' | 'saved'): string | undefined {
    const query = this.#database.prepare<[string], string>(`SELECT ${column} FROM contracts WHERE upstream = ?`);
    return query.pluck().get(upstream);
  }

  #countProxies(): number {
    return this.#database.prepare('SELECT count(*) FROM proxies').pluck().get() as number;
  }
}
