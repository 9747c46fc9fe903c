import type { Database } from '@onceover/sqlite';
import { ChaosRules } from './chaos-rules.js';
import { Contracts } from './contracts.js';
import { openDatabase } from './schema.js';
import { DEFAULT_SETTINGS, parseSetting, type Settings } from './settings.js';
import { Traces } from './traces.js';

/** One SQLite file with all that the recorder keeps. Any number of processes may have it open. */
export class TraceStore {
  readonly database: Database;
  readonly traces: Traces;
  readonly contracts: Contracts;
  readonly rules: ChaosRules;

  constructor(readonly path: string) {
    this.database = openDatabase(path);
    this.traces = new Traces(this.database);
    this.contracts = new Contracts(this.database);
    this.rules = new ChaosRules(this.database);
  }

  write<Result>(work: () => Result): Result {
    return this.database.transaction(work).immediate();
  }

  settings(): Settings {
    const rows = this.database.prepare('SELECT name, value FROM settings').raw().all() as [string, string][];
    return { ...DEFAULT_SETTINGS, ...Object.fromEntries(rows.map(([name, value]) => [name, JSON.parse(value)])) };
  }

  set(name: string, typed: string): void {
    this.database.prepare('REPLACE INTO settings VALUES (?, ?)').run(name, JSON.stringify(parseSetting(name, typed)));
  }

  /** `lost` records could not be stored. `evicted` ones made way for newer ones. */
  counters(): { lost: number; evicted: number } {
    const rows = this.database.prepare('SELECT name, count FROM counters').raw().all() as [string, number][];
    return { lost: 0, evicted: 0, ...Object.fromEntries(rows) };
  }

  count(name: 'lost' | 'evicted', more: number): void {
    const adding = 'INSERT INTO counters VALUES (?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count';
    if (more > 0) this.database.prepare(adding).run(name, more);
  }

  usedBytes(): number {
    const query =
      'SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size';
    return this.database.prepare(query).pluck().get() as number;
  }

  /** Drops the oldest traces until the store fits `max_store_mb`. SQLite reuses their pages. */
  trim(): void {
    const limit = this.settings().max_store_mb * 2 ** 20;
    let evicted = 0;
    for (let used, removed = 1; removed > 0 && (used = this.usedBytes()) > limit; evicted += removed) {
      // Half of the share that is over, since old traces may be larger than the average.
      const share = (used - limit) / used / 2;
      removed = this.traces.removeOldest(Math.min(Math.ceil(this.traces.count() * share), 1024));
    }
    this.count('evicted', evicted);
  }

  /** Rules, settings and running proxies stay. */
  clear(): { traces: number; contracts: number } {
    this.contracts.release();
    const emptied = (table: string): number => this.database.prepare(`DELETE FROM ${table}`).run().changes;
    const cleared = this.write(() => {
      for (const table of ['details', 'counters']) emptied(table);
      return { traces: emptied('traces'), contracts: emptied('contracts') };
    });
    // Deleted rows would otherwise stay readable in the file.
    this.database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
    return cleared;
  }

  close(): void {
    this.database.close();
  }
}
