import { outranks, type Copy, type Group, type Source, type Span } from './group.js';

/** Whether every shown row of the session has its stored order. Hermes keeps an index of those that do not. */
export const hasStoredOrder = ({ snapshot, sessions }: Source): boolean =>
  snapshot.values(
    `SELECT 1 FROM messages WHERE session_id = ? AND (display_order IS NULL OR display_identity IS NULL)
     AND ${snapshot.shown} LIMIT 1`,
    sessions[0],
  ).length === 0;

/** Groups by `display_order`, among the rows with an id above `afterId`. */
export function storedGroups({ snapshot, sessions }: Source, span: Span, afterId?: number): Group[] {
  const copies = snapshot.each<Copy & Group>(
    `SELECT display_order AS position, id, ${snapshot.select('messages', ['active'])} FROM messages
     WHERE session_id = ? AND display_order > ? AND display_order < ? AND ${snapshot.shown}
     ${afterId === undefined ? '' : 'AND id > ?'} ORDER BY display_order ${span.end === 'oldest' ? 'ASC' : 'DESC'}`,
    ...[sessions[0], span.after, span.before],
    ...(afterId === undefined ? [] : [afterId]),
  );
  const groups: (Copy & Group)[] = [];
  for (const copy of copies) {
    const last = groups.at(-1);
    if (last?.position !== copy.position) {
      if (groups.length === span.limit) break;
      groups.push(copy);
    } else if (outranks(copy, last)) Object.assign(last, copy);
  }
  return groups.map(({ position, id }) => ({ position, id }));
}
