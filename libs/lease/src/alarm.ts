import { setImmediate as nextTurn } from 'node:timers/promises';

/** How often a waiter looks for itself, in case a wake-up was lost. */
const POLL_MS = 250;

/** A sleep that can be cut short. A ring while nobody sleeps is kept for the next sleeper. */
export class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  constructor(readonly signal?: AbortSignal) {}

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  async sleep(ms = POLL_MS): Promise<void> {
    // SQLite's promises settle without a turn of the event loop, so a busy loop must give one up.
    if (this.#hasRung || this.signal?.aborted) await nextTurn();
    else {
      const timer = setTimeout(this.ring, Math.max(1, Math.min(ms, POLL_MS)));
      this.signal?.addEventListener('abort', this.ring);
      await new Promise<void>((resolve) => (this.#wake = resolve));
      this.signal?.removeEventListener('abort', this.ring);
      clearTimeout(timer);
    }
    this.#hasRung = false;
  }
}
