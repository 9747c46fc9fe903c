import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, OnceoverError, type Evidence, type RunResult, type Verdict } from '@onceover/contract';
import { judge } from '@onceover/scorer';
import type { Kysely } from 'kysely';
import { openHomeStore, type StoredRun, type Tables } from './home-store.js';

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
    readonly store: Kysely<Tables>,
  ) {}

  static async open(home: string): Promise<RunHistory> {
    return new RunHistory(home, await openHomeStore(home));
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
  async record(
    gathered: Evidence,
    alongside?: (transaction: Kysely<Tables>, run: StoredRun) => Promise<void>,
  ): Promise<RunResult> {
    const unwritable = (error: unknown): never => {
      const mend = 'Check that you may write there and that the disk has room. ONCEOVER_HOME chooses the folder.';
      throw new OnceoverError('unwritable', `Cannot store the run in ${this.home} (${messageOf(error)}). ${mend}`);
    };
    const evidence = await this.#withScreenshotFiles(gathered).catch(unwritable);
    const result = judge(evidence);
    const { id, name, file = null, startedAt, verdict } = result;
    const texts = { result: JSON.stringify(result), evidence: JSON.stringify(evidence) };
    const run = { id, name, file, started_at: startedAt, verdict, ...texts };
    await this.store
      .transaction()
      .execute(async (transaction) => {
        await transaction.insertInto('runs').values(run).execute();
        await alongside?.(transaction, run);
      })
      .catch(unwritable);
    return result;
  }

  /** Newest first. */
  recent(limit: number): Promise<RunSummary[]> {
    return this.store
      .selectFrom('runs')
      .select(['id', 'name', 'file', 'started_at as startedAt', 'verdict'])
      .orderBy('position', 'desc')
      .limit(limit)
      .execute();
  }

  /** A run by the start of its id, or with no id the latest. */
  async find(id?: string): Promise<{ result: RunResult; evidence: Evidence }> {
    const runs = this.store.selectFrom('runs').select(['result', 'evidence']);
    const [run, other] = await (
      id ? runs.where('id', '>=', id).where('id', '<', `${id}~`).limit(2) : runs.orderBy('position', 'desc').limit(1)
    ).execute();
    if (other) throw new OnceoverError('unknown_run', `Several runs begin with "${id}". Give more of the id.`);
    if (run) return { result: JSON.parse(run.result) as RunResult, evidence: JSON.parse(run.evidence) as Evidence };
    const message = id
      ? `No run "${id}" in ${this.home}. "onceover list" shows the ids.`
      : 'No run yet. Try "onceover demo".';
    throw new OnceoverError('unknown_run', message);
  }

  close(): Promise<void> {
    return this.store.destroy();
  }
}
