import { isDeepStrictEqual } from 'node:util';
import { computedGroups } from './computed.js';
import { LAST, within, type Group, type Source, type Span } from './group.js';
import { hasStoredOrder, storedGroups } from './stored.js';

export const EVERYTHING: Span = { after: -1, before: LAST, end: 'oldest', limit: LAST };

/** The display groups in a span, oldest first. */
export function project(source: Source, span: Span): Group[] {
  const groups = nearestFirst(source, span);
  return span.end === 'oldest' ? groups : groups.reverse();
}

function nearestFirst(source: Source, span: Span): Group[] {
  const { snapshot, sessions, memo } = source;
  // The stored order cannot be compared across sessions.
  const mayBeStored =
    sessions.length === 1 && snapshot.has('messages', 'display_order') && snapshot.has('messages', 'display_identity');
  if (!mayBeStored) return computedGroups(source, span);

  const isIndexed = snapshot.isIndexedBy('display_order');
  const agreed = isIndexed ? undefined : agreedTail(source, span);
  if (agreed) return agreed;
  if (!memo.of('has order', () => hasStoredOrder(source))) return computedGroups(source, span);
  if (isIndexed) return storedGroups(source, span);
  const all = memo.of('stored', () => storedGroups(source, EVERYTHING));
  return [...within(all, ({ position }) => position, span)];
}

/**
 * Without Hermes's display indexes, choosing the rule takes a scan of the session. At the end of a conversation both
 * rules are cheap, since no copy has an id below its position. Where they agree, there is nothing to choose.
 */
function agreedTail(source: Source, span: Span): Group[] | undefined {
  if (span.before !== LAST) return undefined;
  const computed = computedGroups(source, span);
  const isFull = computed.length === span.limit;
  if (isFull && span.end === 'oldest') return undefined;
  const after = isFull ? computed.at(-1)!.position - 1 : span.after;
  return isDeepStrictEqual(computed, storedGroups(source, { ...span, after }, after)) ? computed : undefined;
}
