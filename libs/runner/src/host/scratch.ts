import type { ChildProcess } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { clearAbandoned, scratchPrefix, startJanitor } from './janitor.js';

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // The group has already ended.
  }
}

const open = new Set<Scratch>();
const closeAll = (): void => open.forEach((scratch) => scratch.close());

/** A private temporary folder and the process groups that work in it. None of them outlives this process. */
export class Scratch {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), scratchPrefix())));
  readonly #groups = new Set<number>();
  readonly #janitor: ChildProcess;
  #folders = 0;

  constructor() {
    this.#janitor = startJanitor(this.path);
    if (open.size === 0) clearAbandoned(dirname(this.path));
    if (open.size === 0) process.once('exit', closeAll);
    open.add(this);
  }

  assertOpen(): void {
    if (!open.has(this)) throw new Error('The run has ended.');
  }

  /** A new, empty folder. No folder's path begins with another's. */
  folder(kind: string): string {
    this.assertOpen();
    const path = join(this.path, `${++this.#folders}-${kind}`);
    mkdirSync(path);
    return path;
  }

  adopt(leader: number): void {
    this.#groups.add(leader);
    this.#report();
  }

  release(leader: number): void {
    if (this.#groups.delete(leader)) killGroup(leader);
    this.#report();
  }

  #report(): void {
    if (open.has(this)) this.#janitor.stdin!.write(`${[...this.#groups].join(' ')}\n`);
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    if (!open.delete(this)) return;
    if (open.size === 0) process.off('exit', closeAll);
    this.#groups.forEach(killGroup);
    this.#groups.clear();
    try {
      rmSync(this.path, { recursive: true, force: true, maxRetries: 5, retryDelay: 10 });
      this.#janitor.kill('SIGKILL');
    } catch {
      // Something that is still dying wrote another file. The janitor tries again.
      this.#janitor.stdin!.end('\n');
    }
  }
}
