import { hash } from 'node:crypto';
import type { Row } from '../rows/row.js';
import type { Pair } from './step.js';

/** Compaction stores a call and its result in one go. A real call has a tool's work between them. */
const SAME_WRITE_MS = 1;

/**
 * Tells the copies that the projection leaves in from calls that were really made: a result that compaction pruned,
 * and the copies that Hermes 0.19 gives new timestamps. Either would look like a second edit.
 */
export function copyDetector(): (pair: Pair) => boolean {
  const seen = new Map<string, Pick<Row, 'compacted' | 'session'> & { digest: string }>();
  return ({ asked, answer }) => {
    const id = asked?.call.id ?? answer?.toolCallId;
    if (id === undefined) return false;
    const earlier = seen.get(id);
    if (!asked) return earlier !== undefined;
    const { compacted, session, at } = asked.row;
    const digest = hash('sha1', JSON.stringify([asked.call, answer?.content]), 'base64');
    seen.set(id, { compacted, session, digest });
    if (!earlier || (!earlier.compacted && earlier.session === session)) return false;
    return earlier.digest === digest || (answer !== undefined && Math.abs(answer.at - at) <= SAME_WRITE_MS);
  };
}
