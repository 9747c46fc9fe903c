import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fieldsOf, listOf, parseJson, textOf } from '../json.js';
import type { Visit } from '../store/visit.js';
import { chainOf, findSession } from './lineage.js';
import { processStart } from './process-start.js';

/** What is known of a running Hermes. A reported id is used alone if it is given. */
export interface Clues {
  session?: string;
  pids?: number[];
}

export type Unbound = 'no_lease' | 'dead_process' | 'unknown_session' | 'ended' | 'ambiguous';
export type Binding = { session: string } | { session: null; reason: Unbound };

/** Boot time and `ps` are both rounded to a second. */
const START_TOLERANCE_SECONDS = 2;

const unbound = (reason: Unbound): Binding => ({ session: null, reason });

/** The one live conversation that the clues point to. It never guesses. */
export async function bind(home: string, visit: Visit, { session, pids = [] }: Clues): Promise<Binding> {
  const candidates = session === undefined ? await leasedSessions(home, pids) : [session];
  if (!Array.isArray(candidates)) return unbound(candidates);
  const tips = await visit((snapshot) =>
    candidates.map((id) => {
      const found = findSession(snapshot, id);
      return found && chainOf(snapshot, found).at(-1);
    }),
  );
  // A lease can come before its session's first row. Such a session is still a candidate.
  const live = new Set(
    tips.flatMap((tip, index) => (tip ? (tip.ended_at === null ? tip.id : []) : candidates[index]!)),
  );
  if (live.size > 1) return unbound('ambiguous');
  if (tips.includes(undefined)) return unbound('unknown_session');
  const [only] = live;
  return only === undefined ? unbound('ended') : { session: only };
}

async function leasedSessions(home: string, pids: number[]): Promise<string[] | Unbound> {
  const text = await readFile(join(home, 'runtime', 'active_sessions.json'), 'utf8').catch(() => undefined);
  const leases = listOf(fieldsOf(parseJson(text)).entries)
    .map(fieldsOf)
    .filter((lease) => pids.includes(lease.pid as number) && textOf(lease.session_id));
  if (leases.length === 0) return 'no_lease';
  const sessions: string[] = [];
  for (const lease of leases) {
    // Entries outlive a crash, and the system reuses process ids.
    const started = (await processStart(lease.pid as number)) ?? NaN;
    const isHolder =
      typeof lease.process_start_time === 'number'
        ? Math.abs(started - lease.process_start_time) <= START_TOLERANCE_SECONDS
        : started <= Number(lease.started_at) + START_TOLERANCE_SECONDS;
    if (isHolder) sessions.push(lease.session_id as string);
  }
  return sessions.length > 0 ? sessions : 'dead_process';
}
