import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SpeakerEvent } from '@onceover/lease';
import { LogTail, ProcessGroup, type Scratch } from '@onceover/runner';

const PATIENCE_MS = 20_000;

export type Heard = SpeakerEvent & { name: string; at: number };

/** Real `lease run` processes, and what they print. */
export class Participants {
  readonly #groups = new Map<string, ProcessGroup>();
  readonly #heard: Heard[] = [];
  readonly #log = new LogTail();

  constructor(
    readonly scratch: Scratch,
    readonly flags: string[],
  ) {}

  get pids(): Record<string, number> {
    return Object.fromEntries([...this.#groups].map(([name, { child }]) => [name, child.pid ?? 0]));
  }

  start(name: string): void {
    // Only a person can ask for the demo, so this process is the command line.
    const argv = [process.execPath, process.argv[1]!, 'lease', 'run', '--json', '--name', name, ...this.flags];
    const group = new ProcessGroup(this.scratch, { argv, cwd: this.scratch.path, env: {}, log: this.#log });
    this.#groups.set(name, group);
    createInterface(group.child.stdout!).on('line', (line) =>
      this.#heard.push({ ...(JSON.parse(line) as SpeakerEvent), name, at: performance.now() }),
    );
  }

  signal(name: string, signal: NodeJS.Signals): void {
    this.#groups.get(name)!.child.kill(signal);
  }

  /** The first such event after `since`, or nothing if it does not come. */
  async hear(
    event: Heard['event'],
    { from, since = 0 }: { from?: string; since?: number },
  ): Promise<Heard | undefined> {
    const matches = (one: Heard): boolean => one.event === event && one.at > since && (from ?? one.name) === one.name;
    const deadline = performance.now() + PATIENCE_MS;
    while (!this.#heard.some(matches) && performance.now() < deadline) await sleep(10);
    return this.#heard.find(matches);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#groups.values()].map((group) => group.kill()));
  }
}
