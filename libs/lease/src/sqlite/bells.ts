import { closeSync, constants, openSync, watch, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Topic } from '../backend.js';

/** A one-byte file for each topic: writing it wakes its watchers. Where that fails, their polling takes over. */
export class Bells {
  readonly #files = new Map<Topic, number>();

  constructor(readonly folder: string) {}

  ring(topic: Topic): void {
    try {
      writeSync(this.#open(topic), '.', 0);
    } catch {
      // The write that this announces has committed, and must not be reported as failed.
    }
  }

  listen(topic: Topic, wake: () => void): () => void {
    try {
      this.#open(topic);
      const watcher = watch(join(this.folder, topic), wake).on('error', wake);
      return () => watcher.close();
    } catch {
      return () => {};
    }
  }

  close(): void {
    for (const file of this.#files.values()) closeSync(file);
    this.#files.clear();
  }

  #open(topic: Topic): number {
    const flags = constants.O_WRONLY | constants.O_CREAT;
    if (!this.#files.has(topic)) this.#files.set(topic, openSync(join(this.folder, topic), flags, 0o600));
    return this.#files.get(topic)!;
  }
}
