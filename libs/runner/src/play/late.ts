import type { Delta, Pass } from '@onceover/contract';
import { sleep } from '../host/wait.js';
import type { Stores } from '../stores/stores.js';

/** A commit that trails its reply by a moment can look prompt in both clean runs. */
export const TRAILING_COMMIT_MS = 30;
const POLL_MS = 25;
const QUIET_MS = 1000;
const WATCH_MS = 1500;
const WATCH_FOR_ANYTHING_MS = 5000;

const byTable = (delta: Delta): Map<string, string> => new Map(delta.map((t) => [t.table, JSON.stringify(t)]));

/**
 * Watches storage after a reply, and gives when each table last changed. With no `fixedMs`, it stops once changes have
 * come and gone quiet, and waits longest when more is due: nothing was saved yet, or the reply was a 202.
 */
export async function watchLateChanges(
  stores: Stores,
  isDue: boolean,
  fixedMs: number | undefined,
): Promise<Pass['late']> {
  const began = performance.now();
  const lastChange = new Map<string, number>();
  let known = await stores.changes();
  let limit = fixedMs ?? (isDue ? WATCH_FOR_ANYTHING_MS : WATCH_MS);
  while (performance.now() - began < limit) {
    await sleep(POLL_MS);
    const present = await stores.changes();
    if (present === known) continue;
    const afterMs = Math.round(performance.now() - began);
    const [was, is] = [byTable(known), byTable(present)];
    for (const table of new Set([...was.keys(), ...is.keys()]))
      if (was.get(table) !== is.get(table)) lastChange.set(table, afterMs);
    known = present;
    limit = fixedMs ?? Math.min(WATCH_FOR_ANYTHING_MS, afterMs + QUIET_MS);
  }
  return [...lastChange].map(([table, afterMs]) => ({ table, afterMs }));
}
