import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, OnceoverError, type Evidence, type RunResult, type Verdict } from '@onceover/contract';
import type { Database } from '@onceover/sqlite';
import { openHomeStore, rowsStartingWith } from './home-store.js';

/** A run with its result and evidence as the JSON text that is stored. */
export interface StoredRun {
  id: string;
  verdict: Verdict;
  result: string;
  evidence: string;
}

export interface RunSummary {
  id: string;
  name: string;
  file: string | null;
  startedAt: string;
  verdict: Verdict;
}

/** Runs and their evidence, kept in a folder that only its owner can read. */
export class RunHistory {
  private constructor(
    readonly home: string,
    readonly store: Database,
  ) {}

  static async open(home: string): Promise<RunHistory> {
    return new RunHistory(home, openHomeStore(home));
  }

  /** Screenshots become files, so that a person can open them. */
  async #withScreenshotFiles(evidence: Evidence): Promise<Evidence> {
    const folder = join(this.home, 'screenshots', evidence.id);
    if (evidence.scenarios.some(({ screenshots }) => screenshots.length > 0))
      await mkdir(folder, { recursive: true, mode: 0o700 });
    const scenarios = evidence.scenarios.map(async (scenario, place) => {
      const screenshots = scenario.screenshots.map(async ({ name, data = '' }, index) => {
        const slug = name.replace(/[^\w-]+/g, '-').slice(0, 40);
        const file = join(folder, `${place + 1}-${scenario.fault}-${index + 1}-${slug}.jpg`);
        await writeFile(file, data, { encoding: 'base64', mode: 0o600 });
        return { name, file };
      });
      return { ...scenario, screenshots: await Promise.all(screenshots) };
    });
    return { ...evidence, scenarios: await Promise.all(scenarios) };
  }

  /** Judges evidence, and stores both. `alongside` writes in the same transaction. */
  async record(gathered: Evidence, alongside?: (run: StoredRun) => void): Promise<RunResult> {
    const unwritable = (error: unknown): never => {
      const mend = 'Check that you may write there and that the disk has room. ONCEOVER_HOME chooses the folder.';
      throw new OnceoverError('unwritable', `Cannot store the run in ${this.home} (${messageOf(error)}). ${mend}`);
    };
    const evidence = await this.#withScreenshotFiles(gathered).catch(unwritable);
    const { judge } = await import('@onceover/scorer');
    const result = judge(evidence);
    const { id, name, file = null, startedAt, verdict } = result;
    const texts = { result: JSON.stringify(result), evidence: JSON.stringify(evidence) };
    const run = { id, name, file, startedAt, verdict, ...texts };
    const insert = `INSERT INTO runs (id, name, file, started_at, verdict, result, evidence)
      VALUES (:id, :name, :file, :startedAt, :verdict, :result, :evidence)`;
    try {
      this.store
        .transaction(() => {
          this.store.prepare(insert).run(run);
          alongside?.(run);
        })
        .immediate();
    } catch (error) {
      unwritable(error);
    }
    return result;
  }

  /** Newest first. */
  async recent(limit: number): Promise<RunSummary[]> {
    const query = 'SELECT id, name, file, started_at AS startedAt, verdict FROM runs ORDER BY position DESC LIMIT ?';
    return this.store.prepare<[number], RunSummary>(query).all(limit);
  }

  /** A run by the start of its id, or with no id the latest. */
  async find(id?: string): Promise<{ result: RunResult; evidence: Evidence }> {
    const [run, other] = id
      ? rowsStartingWith<StoredRun>(this.store, 'runs', id)
      : this.store.prepare<[], StoredRun>('SELECT * FROM runs ORDER BY position DESC LIMIT 1').all();
    if (other) throw new OnceoverError('unknown_run', `Several runs begin with "${id}". Give more of the id.`);
    if (run) return { result: JSON.parse(run.result) as RunResult, evidence: JSON.parse(run.evidence) as Evidence };
    const message = id
      ? `No run "${id}" in ${this.home}. "onceover list" shows the ids.`
      : 'No run yet. Try "onceover demo".';
    throw new OnceoverError('unknown_run', message);
  }

  async close(): Promise<void> {
    this.store.close();
  }
}
