import { setTimeout as sleep } from 'node:timers/promises';
import { isFenced } from '../lease-error.js';
import type { RoleStore } from '../scope.js';
import type { Token } from '../shapes.js';
import { release, renew } from './leases.js';

/** Two renewals in a row may fail before a lease runs out. */
export const RENEWALS_PER_TTL = 3;

export interface Hold {
  token: Token;
  /** Aborts, with the refusal as its reason, when a renewal finds the lease lost. */
  lost: AbortSignal;
  /** Harmless if the lease is already lost. */
  release(): Promise<void>;
}

export function keepRenewed(store: RoleStore, token: Token, ttlMs: number, closing: AbortSignal): Hold {
  const lost = new AbortController();
  const done = new AbortController();
  void (async () => {
    while (!lost.signal.aborted) {
      await sleep(ttlMs / RENEWALS_PER_TTL, undefined, { signal: done.signal, ref: false }).catch(() => {});
      if (done.signal.aborted || closing.aborted) return;
      await renew(store, token, ttlMs).catch((error: unknown) => isFenced(error) && lost.abort(error));
    }
  })();
  return {
    token,
    lost: lost.signal,
    async release() {
      const isHeld = !done.signal.aborted && !lost.signal.aborted;
      done.abort();
      try {
        if (isHeld) await release(store, token);
      } catch (error) {
        if (!isFenced(error)) throw error;
      }
    },
  };
}
