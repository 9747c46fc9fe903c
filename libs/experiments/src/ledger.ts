import { digest, OnceoverError, parseJson, type Evidence, type RunResult } from '@onceover/contract';
import type { JudgedRun } from '@onceover/scorer';
import type { Kysely, Selectable } from 'kysely';
import { EXPERIMENT_FORMAT, idOf, type Frozen } from './freeze.js';
import type { StoredRun, Tables } from './home-store.js';
import type { SourceReview } from './source/review.js';

/** What is known of a run's source. */
export interface RunSource extends SourceReview {
  fingerprint: string;
  /** Some of the files that were written while it ran. */
  editedDuring: string[];
}

export interface Trial extends JudgedRun {
  /** Its place among the experiment's runs, from 1. */
  number: number;
  source: RunSource;
}

export type ExperimentRow = Selectable<Tables['experiments']>;

export const tampered = (id: string, what: string): OnceoverError =>
  new OnceoverError('unavailable', `The stored ${what} of experiment ${id} was changed. Prepare a new experiment.`);

type Head = Pick<ExperimentRow, 'runs' | 'first_failure'>;

/** The counts are sealed too, so that removing a run is seen like changing one. */
const sealedHead = (id: string, { runs, first_failure }: Head): Head & { seal: string } => ({
  runs,
  first_failure,
  seal: digest([id, runs, first_failure]),
});

/** One experiment's stored records. Each is checked against its seal as it is read, and each read uses an index. */
export class Ledger {
  constructor(
    readonly store: Kysely<Tables>,
    readonly row: ExperimentRow,
  ) {}

  static async create(store: Kysely<Tables>, frozen: Frozen): Promise<Ledger> {
    const id = idOf(frozen);
    const values = {
      id,
      frozen: JSON.stringify(frozen),
      watched: 0,
      ...sealedHead(id, { runs: 0, first_failure: null }),
    };
    return new Ledger(
      store,
      await store.insertInto('experiments').values(values).returningAll().executeTakeFirstOrThrow(),
    );
  }

  get frozen(): Frozen {
    const { id, seal } = this.row;
    const frozen = parseJson(this.row.frozen) as Frozen | undefined;
    if (!frozen || idOf(frozen) !== id) throw tampered(id, 'case');
    if (seal !== sealedHead(id, this.row).seal) throw tampered(id, 'history');
    if (frozen.format > EXPERIMENT_FORMAT)
      throw new OnceoverError('unavailable', `Experiment ${id} was prepared by a newer release. Upgrade Onceover.`);
    return frozen;
  }

  /** Adds a run, within the transaction that stores its evidence. */
  async append(transaction: Kysely<Tables>, run: StoredRun, source: RunSource): Promise<void> {
    const { id } = this.row;
    const number = this.row.runs + 1;
    const entry = {
      experiment: id,
      number,
      run: run.id,
      fingerprint: source.fingerprint,
      failed: Number(run.verdict === 'FAIL' && source.editedDuring.length === 0),
      source: JSON.stringify(source),
    };
    await transaction
      .insertInto('trials')
      .values({ ...entry, seal: digest({ ...entry, result: run.result, evidence: run.evidence }) })
      .execute();
    await transaction
      .updateTable('experiments')
      .set(sealedHead(id, { runs: number, first_failure: this.row.first_failure ?? (entry.failed ? number : null) }))
      .where('id', '=', id)
      .execute();
  }

  async trial(number: number): Promise<Trial> {
    const row = await this.store
      .selectFrom('trials')
      .innerJoin('runs', 'runs.id', 'trials.run')
      .selectAll('trials')
      .select(['result', 'evidence'])
      .where('experiment', '=', this.row.id)
      .where('number', '=', number)
      .executeTakeFirst();
    const { seal, ...sealed } = row ?? {};
    if (!row || digest(sealed) !== seal) throw tampered(this.row.id, `run ${number}`);
    return {
      number,
      source: JSON.parse(row.source) as RunSource,
      result: JSON.parse(row.result) as RunResult,
      evidence: JSON.parse(row.evidence) as Evidence,
    };
  }

  /** The runs before `end` that failed on a source that held still, oldest first. */
  async *failures(end: number, fingerprint?: string): AsyncGenerator<Trial> {
    const failed = this.store
      .selectFrom('trials')
      .select('number')
      .where('experiment', '=', this.row.id)
      .where('failed', '=', 1)
      .$if(fingerprint !== undefined, (query) => query.where('fingerprint', '=', fingerprint!))
      .orderBy('number')
      .limit(1);
    let after = fingerprint === undefined ? (this.row.first_failure ?? end) : 0;
    if (after >= end) return;
    if (after > 0) yield this.trial(after);
    for (;;) {
      const next = await failed.where('number', '>', after).executeTakeFirst();
      if (!next || next.number >= end) return;
      yield this.trial((after = next.number));
    }
  }
}
