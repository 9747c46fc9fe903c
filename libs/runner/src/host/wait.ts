import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Asks until the answer is yes or the time is up: often at first, then less so. */
export async function pollUntil(
  holds: () => boolean | Promise<boolean>,
  limit: number | AbortSignal,
): Promise<boolean> {
  const began = performance.now();
  for (;;) {
    if (await holds()) return true;
    const waited = performance.now() - began;
    if (typeof limit === 'number' ? waited >= limit : limit.aborted) return false;
    await sleep(Math.min(40, 3 + waited / 15));
  }
}
