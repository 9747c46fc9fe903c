import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { LogTail, ProcessGroup, type Scratch } from '@onceover/runner';
import type { Note } from './notes.js';

export interface Member {
  name: string;
  isPaused: boolean;
  signal(signal: 'SIGSTOP' | 'SIGCONT'): void;
  /** Resolves once its last note has been read. */
  kill(): Promise<void>;
}

/** The worker processes, and everything that they have noted. */
export class Crowd {
  readonly notes: Note[] = [];
  readonly members = new Set<Member>();
  /** What any worker printed that ended by itself. */
  readonly crashes: string[] = [];
  #latest = { epoch: 0, worker: '' };
  #started = 0;

  constructor(
    readonly scratch: Scratch,
    readonly command: (name: string) => string[],
  ) {}

  get speaker(): Member | undefined {
    return [...this.members].find(({ name }) => name === this.#latest.worker);
  }

  add(): Member {
    const [name, log] = [`w${++this.#started}`, new LogTail()];
    const group = new ProcessGroup(this.scratch, { argv: this.command(name), cwd: this.scratch.path, env: {}, log });
    const lines = createInterface(group.child.stdout!).on('line', (line) => {
      const note = JSON.parse(line) as Note;
      this.notes.push(note);
      if (note.event === 'acquired' && note.epoch > this.#latest.epoch) this.#latest = note;
    });
    const drained = once(lines, 'close');
    const member: Member = {
      name,
      isPaused: false,
      signal(signal) {
        member.isPaused = signal === 'SIGSTOP';
        group.child.kill(signal);
      },
      kill: async () => {
        this.members.delete(member);
        await Promise.all([group.kill(), drained]);
      },
    };
    void group.ended.then(() => this.members.delete(member) && this.crashes.push(log.lines.join('\n')));
    this.members.add(member);
    return member;
  }

  /** Whether `count` such notes arrive, from now on, within the time. */
  async hears(isWanted: (note: Note) => boolean, withinMs: number, count = 1): Promise<boolean> {
    const [from, deadline] = [this.notes.length, performance.now() + withinMs];
    while (this.notes.slice(from).filter(isWanted).length < count) {
      if (performance.now() > deadline) return false;
      await sleep(5);
    }
    return true;
  }
}
