import { OnceoverError, parseCase, type Case, type Evidence, type ExperimentStatus } from '@onceover/contract';
import type { Assessed } from './assess.js';
import { freeze, type Frozen, type Proposal } from './freeze.js';
import { rowsStartingWith } from './home-store.js';
import { Ledger, type ExperimentRow } from './ledger.js';
import { isWithin, projectFolder, realPath } from './paths.js';
import type { RunHistory } from './run-history.js';
import { withRunLock } from './run-lock.js';
import { trackEdits } from './source/edits.js';
import { fingerprint } from './source/fingerprint.js';

const MAX_NAMED_EDITS = 5;

/** Where an experiment stands today. */
export interface ExperimentState {
  id: string;
  status: ExperimentStatus;
  reason: string;
  runs: number;
  watched: boolean;
  /** These three are absent when the stored case cannot be trusted. */
  name?: string;
  intent?: string;
  project?: string;
  /** The present source. Absent before the first run, and when it cannot be read. */
  fingerprint?: string;
}

export interface ListOptions {
  limit: number;
  /** Only those that are watched and need attention: all but the VERIFIED. */
  watched?: boolean;
  /** Only experiments whose project holds one of these paths. */
  touching?: string[];
}

export type Gather = (testCase: Case) => Promise<Evidence>;

const readSource = async ({ project, leftOut }: Frozen): Promise<string> =>
  fingerprint(projectFolder(project), leftOut);

/** The scorer is loaded only now, while Git is already at work. */
const assess = async (ledger: Ledger, number: number): Promise<Assessed> =>
  (await import('./assess.js')).assess(ledger, number);

/** Repair experiments, stored beside the runs that they made. */
export class Experiments {
  constructor(readonly history: RunHistory) {}

  #ledger(id: string): Ledger {
    const { store, home } = this.history;
    const [row, other] = id ? rowsStartingWith<ExperimentRow>(store, 'experiments', id) : [];
    if (row && !other) return new Ledger(store, row);
    throw new OnceoverError(
      'unknown_experiment',
      other
        ? `Several experiments begin with "${id}". Give more of the id.`
        : `No experiment "${id}" in ${home}. "onceover experiment list" shows the ids.`,
    );
  }

  async #state(ledger: Ledger, source = readSource): Promise<ExperimentState> {
    const { id, runs, watched } = ledger.row;
    let known: Omit<ExperimentState, 'status' | 'reason'> = { id, runs, watched: watched === 1 };
    try {
      const { frozen } = ledger;
      known = { ...known, name: frozen.input.name, intent: frozen.intent, project: frozen.project };
      projectFolder(frozen.project);
      if (runs === 0) return { ...known, status: 'PREPARED', reason: 'Run it before the repair, to see it fail.' };
      const [present, { status, reason, trial }] = await Promise.all([source(frozen), assess(ledger, runs)]);
      known.fingerprint = present;
      if (status === 'STALE' || present === trial.source.fingerprint) return { ...known, status, reason };
      const since = `The source has changed since the last run, which gave ${status}. Run the experiment again.`;
      return { ...known, status: 'STALE', reason: since };
    } catch (error) {
      if (!(error instanceof OnceoverError)) throw error;
      return { ...known, status: 'UNAVAILABLE', reason: error.message };
    }
  }

  /** Freezes a case, and starts nothing. */
  async prepare(proposal: Proposal): Promise<ExperimentState> {
    return this.#state(Ledger.create(this.history.store, await freeze(proposal, this.history.home)));
  }

  /** `id` may be the start of an id, here and below. */
  async status(id: string): Promise<ExperimentState> {
    return this.#state(this.#ledger(id));
  }

  /** The state of an experiment whose records cannot be trusted, or whose project is gone. It reads no source. */
  async unavailable(id: string): Promise<ExperimentState | undefined> {
    const state = await this.#state(this.#ledger(id), async () => '');
    return state.status === 'UNAVAILABLE' ? state : undefined;
  }

  async frozen(id: string): Promise<Frozen & { id: string }> {
    const { frozen, row } = this.#ledger(id);
    return { ...frozen, id: row.id };
  }

  /** A past run, by default the last. Undefined if there has been none. */
  async past(id: string, number?: number): Promise<Assessed | undefined> {
    const ledger = this.#ledger(id);
    const { runs } = ledger.row;
    if (number !== undefined && number > runs)
      throw new OnceoverError('unknown_run', `Experiment ${id} has no run ${number}: it has had ${runs}.`);
    return runs === 0 ? undefined : assess(ledger, number ?? runs);
  }

  /** Runs the frozen case on the present source. The caller answers for its approval. */
  async run(typedId: string, gather: Gather, session?: string): Promise<ExperimentState & { run: Assessed }> {
    const { id } = this.#ledger(typedId).row;
    const { reviewSource } = await import('./source/review.js');
    const { firstReproduction } = await import('./assess.js');
    return withRunLock(this.history.home, id, async (fence) => {
      const ledger = this.#ledger(id);
      const { frozen, row } = ledger;
      if (row.runs > 0) ledger.trial(row.runs);
      const failure = firstReproduction(ledger, row.runs + 1);
      const editsSince = await trackEdits(projectFolder(frozen.project), frozen.leftOut);
      const [before, review] = await Promise.all([
        readSource(frozen),
        reviewSource(frozen.project, failure?.source.head),
      ]);
      const evidence = await gather(parseCase(frozen.input, frozen));
      const source = {
        ...review,
        session,
        fingerprint: before,
        editedDuring: (await editsSince()).slice(0, MAX_NAMED_EDITS),
      };
      await fence(() => this.history.record(evidence, (stored) => ledger.append(stored, source)));
      const grown = this.#ledger(id);
      return { ...(await this.#state(grown)), run: await assess(grown, grown.row.runs) };
    });
  }

  /** Newest first. */
  async list({ limit, watched, touching }: ListOptions): Promise<ExperimentState[]> {
    const { store } = this.history;
    const query = `SELECT * FROM experiments ${watched ? 'WHERE watched = 1' : ''} ORDER BY position DESC LIMIT ?`;
    const rows = store.prepare<[number], ExperimentRow>(query).all(watched || touching ? -1 : limit);
    const paths = touching?.map(realPath);
    const isTouched = (ledger: Ledger): boolean => {
      try {
        return !paths || paths.some((path) => isWithin(ledger.frozen.project, path));
      } catch {
        // Nobody can say which project a damaged experiment was about, so it is shown.
        return true;
      }
    };
    const read = new Map<string, Promise<string>>();
    const readOnce = (frozen: Frozen): Promise<string> => {
      const key = JSON.stringify([frozen.project, frozen.leftOut]);
      return read.get(key) ?? read.set(key, readSource(frozen)).get(key)!;
    };
    const ledgers = rows.map((row) => new Ledger(store, row)).filter(isTouched);
    const states: ExperimentState[] = [];
    for (const ledger of ledgers) {
      const state = await this.#state(ledger, readOnce);
      if (!(watched && state.status === 'VERIFIED') && states.push(state) === limit) break;
    }
    return states;
  }

  async watch(typedId: string, isWatched: boolean): Promise<ExperimentState> {
    const { id } = this.#ledger(typedId).row;
    this.history.store.prepare('UPDATE experiments SET watched = ? WHERE id = ?').run(Number(isWatched), id);
    return this.status(id);
  }
}
