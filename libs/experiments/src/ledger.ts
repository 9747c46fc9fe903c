import { digest, OnceoverError, type Evidence, type RunResult } from '@onceover/contract';
import type { JudgedRun } from '@onceover/scorer';
import type { Database } from '@onceover/sqlite';
import { EXPERIMENT_FORMAT, idOf, type Frozen } from './freeze.js';
import type { StoredRun } from './run-history.js';
import type { SourceReview } from './source/review.js';

/** What is known of a run's source. */
export interface RunSource extends SourceReview {
  fingerprint: string;
  /** Some of the files that were written while it ran. */
  editedDuring: string[];
  /** The agent's conversation that asked for it. */
  session?: string;
}

export interface Trial extends JudgedRun {
  /** Its place among the experiment's runs, from 1. */
  number: number;
  source: RunSource;
}

export interface ExperimentRow {
  id: string;
  frozen: string;
  watched: number;
  runs: number;
  first_failure: number | null;
  seal: string;
}

type TrialRow = Record<'source' | 'result' | 'evidence' | 'seal', string>;

function parseFrozen(text: string): Frozen | undefined {
  try {
    return JSON.parse(text) as Frozen;
  } catch {
    return undefined;
  }
}

const tampered = (id: string, what: string): OnceoverError =>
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
    readonly store: Database,
    readonly row: ExperimentRow,
  ) {}

  static create(store: Database, frozen: Frozen): Ledger {
    const id = idOf(frozen);
    const row = { id, frozen: JSON.stringify(frozen), watched: 0, ...sealedHead(id, { runs: 0, first_failure: null }) };
    const insert = `INSERT INTO experiments (id, frozen, watched, runs, first_failure, seal)
      VALUES (:id, :frozen, :watched, :runs, :first_failure, :seal)`;
    store.prepare(insert).run(row);
    return new Ledger(store, row);
  }

  get frozen(): Frozen {
    const { id, seal } = this.row;
    const frozen = parseFrozen(this.row.frozen);
    if (!frozen || idOf(frozen) !== id) throw tampered(id, 'case');
    if (seal !== sealedHead(id, this.row).seal) throw tampered(id, 'history');
    if (frozen.format > EXPERIMENT_FORMAT)
      throw new OnceoverError('unavailable', `Experiment ${id} was prepared by a newer release. Upgrade Onceover.`);
    return frozen;
  }

  /** Adds a run, within the transaction that stores its evidence. */
  append(run: StoredRun, source: RunSource): void {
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
    this.store
      .prepare('INSERT INTO trials VALUES (:experiment, :number, :run, :fingerprint, :failed, :source, :seal)')
      .run({ ...entry, seal: digest({ ...entry, result: run.result, evidence: run.evidence }) });
    const head = { runs: number, first_failure: this.row.first_failure ?? (entry.failed ? number : null) };
    this.store
      .prepare('UPDATE experiments SET runs = :runs, first_failure = :first_failure, seal = :seal WHERE id = :id')
      .run({ id, ...sealedHead(id, head) });
  }

  trial(number: number): Trial {
    const query = `SELECT trials.*, result, evidence FROM trials JOIN runs ON runs.id = trials.run
      WHERE experiment = ? AND number = ?`;
    const row = this.store.prepare<[string, number], TrialRow>(query).get(this.row.id, number);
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
  *failures(end: number, fingerprint?: string): Generator<Trial> {
    const next = this.store
      .prepare<object, number>(
        `SELECT number FROM trials WHERE experiment = :id AND failed = 1 AND number > :after
         ${fingerprint ? 'AND fingerprint = :fingerprint' : ''} ORDER BY number LIMIT 1`,
      )
      .pluck();
    const following = (after: number): number => next.get({ id: this.row.id, after, fingerprint }) ?? end;
    const first = fingerprint ? following(0) : (this.row.first_failure ?? end);
    for (let number = first; number < end; number = following(number)) yield this.trial(number);
  }
}
