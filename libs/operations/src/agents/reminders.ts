import type { ExperimentState } from '@onceover/experiments';
import { NEXT_BY_STATUS } from './next-by-status.js';
import type { Call, Toolbox } from './toolbox.js';

const SHOWN = 5;
const MOST_CHECKED = 100;
const MOST_SESSIONS = 1000;

interface Memory {
  /** The projects of the experiments that the session has used. */
  projects: Set<string>;
  /** The experiments that were found stale after a command of its own, and how many runs they had had. */
  told: Map<string, number>;
}

const describe = (states: ExperimentState[]): string | undefined =>
  states
    .slice(0, SHOWN)
    .map(({ id, status }) => `Onceover experiment ${id} is ${status}. ${NEXT_BY_STATUS[status]}`)
    .join('\n') || undefined;

/** What is left to do for watched experiments. Hermes names the files that its own tools edit, and not a command's. */
export class Reminders {
  readonly #sessions = new Map<string | undefined, Memory>();

  constructor(readonly toolbox: Toolbox) {}

  #memory({ session }: Call): Memory {
    if (!this.#sessions.has(session)) this.#sessions.set(session, { projects: new Set(), told: new Map() });
    if (this.#sessions.size > MOST_SESSIONS) this.#sessions.delete(this.#sessions.keys().next().value);
    return this.#sessions.get(session)!;
  }

  async #unverified(touching: string[], call: Call): Promise<ExperimentState[]> {
    const input = { watched: true, touching, limit: MOST_CHECKED };
    return (await this.toolbox.operate('experiment.list', input, call)).experiments;
  }

  /** Takes the data of a tool's result. */
  notice(data: unknown, call: Call): void {
    const project = (data as { project?: unknown } | undefined)?.project;
    if (typeof project === 'string') this.#memory(call).projects.add(project);
  }

  /** The fingerprint shows what a command changed. Each experiment is named once between two of its runs. */
  async afterCommand(folder: string, call: Call): Promise<string | undefined> {
    const { projects, told } = this.#memory(call);
    const states = await this.#unverified([folder, ...projects], call);
    const news = states.filter(({ id, status, runs }) => status === 'STALE' && told.get(id) !== runs).slice(0, SHOWN);
    for (const state of news) {
      told.set(state.id, state.runs);
      this.notice(state, call);
    }
    return describe(news);
  }

  /** For the projects that hold these paths, and for those that a command has left stale. */
  async atEndOfTurn(paths: string[], call: Call): Promise<string | undefined> {
    const { projects, told } = this.#memory(call);
    const edited = await this.#unverified(paths, call);
    const others = told.size > 0 ? await this.#unverified([...projects], call) : [];
    const left = others.filter(({ id, runs }) => told.get(id) === runs && !edited.some((one) => one.id === id));
    return describe([...edited, ...left]);
  }
}
