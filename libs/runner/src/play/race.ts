import type { Exchange as HeldRequest, Reply } from '@onceover/recorder';
import { pollUntil } from '../host/wait.js';
import type { Session } from '../session/session.js';

const MIN_DWELL_MS = 120;
/** Well under the five seconds for which most SQLite drivers wait for a lock. */
const MAX_DWELL_MS = 2000;

export interface Race {
  replies: (Reply | undefined)[];
  /** Whether all the requests were with the app at one moment. */
  overlapped: boolean;
  /** How that was ensured, in words. */
  proof: string;
  wasGated: boolean;
  /** Every request was answered while its writes were still held back. */
  outranGate: boolean;
}

/**
 * The app gave up at the gate's lock and did not wait, as with SQLite and no busy timeout. That failure is our doing,
 * so the race is played again on fresh data, with no gate.
 */
export class GateRefused extends Error {}

/** Sends requests together, and keeps their writes back until each has had time to make its checks. */
export async function race(
  session: Session,
  requests: HeldRequest[],
  tables: string[],
  usualMs: number,
): Promise<Race> {
  const gates = await session.stores.holdWrites(tables);
  const dwellMs = Math.min(MAX_DWELL_MS, Math.max(MIN_DWELL_MS, 3 * usualMs));
  const signal = AbortSignal.timeout(session.user.replyPatienceMs + 2 * MAX_DWELL_MS);
  let [sent, ended, overlapped] = [0, 0, false];
  const onSent = (): void => void (overlapped = ++sent === requests.length && (ended === 0 || gates.length > 0));
  const replies = requests.map((request) =>
    request
      .deliver({ signal, onSent })
      .catch(() => undefined)
      .finally(() => ended++),
  );

  let parked: number | undefined;
  const isParked = (count: number) => async (): Promise<boolean> => {
    const counts = (await Promise.all(gates.map((gate) => gate.parked()))).filter((known) => known !== undefined);
    parked = counts.length > 0 ? counts.reduce((sum, known) => sum + known) : undefined;
    return (parked ?? 0) >= count;
  };
  try {
    if (gates.length > 0) {
      await pollUntil(() => sent + ended >= requests.length, signal);
      await pollUntil(async () => (await isParked(1)()) || parked === undefined, MAX_DWELL_MS);
      // A correct app keeps the others back by a lock or a refusal of its own, so they may never reach the gate.
      await pollUntil(isParked(requests.length), dwellMs);
    }
  } finally {
    await Promise.all(gates.map((gate) => gate.release()));
  }
  const waiting = requests.length - ended;
  const outranGate = gates.length > 0 && waiting === 0;
  const proof =
    gates.length === 0
      ? 'is not gated, so the race is left to chance'
      : parked === undefined
        ? `holds its write lock for ${Math.round(dwellMs)} ms, with ${waiting} of ${requests.length} requests unanswered, and lets go`
        : `shows ${parked} of ${requests.length} writers parked at the gate, and lets go`;
  return { replies: await Promise.all(replies), overlapped, proof, wasGated: gates.length > 0, outranGate };
}
