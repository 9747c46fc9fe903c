import { storedColumns, type StoredRow } from '../rows/row.js';
import { slots } from '../store/snapshot.js';
import { copyKey } from './copy-key.js';
import { outranks, within, type Copy, type Group, type Source, type Span } from './group.js';

const MIN_BATCH = 64;
/** So many messages with one timestamp come from an import. Their groups are worked out once. */
const CROWD = 16;

/**
 * Groups by the computed key. Copies share a timestamp, and every Hermes schema has an index on it, so a row's copies
 * are looked up and the rest of the conversation is never read.
 */
export function computedGroups(source: Source, span: Span): Group[] {
  if (!source.snapshot.isIndexedBy('timestamp')) {
    const all = source.memo.of('computed', () =>
      [...groupRows(source, '1')].map(([position, id]) => ({ position, id })),
    );
    return [...within(all, ({ position }) => position, span)];
  }
  const groups: Group[] = [];
  const rest = { ...span, limit: Math.max(span.limit, MIN_BATCH) };
  while (groups.length < span.limit) {
    const ids = rowIds(source, rest);
    groups.push(...groupsLedBy(source, ids));
    if (ids.length < rest.limit) break;
    rest[span.end === 'oldest' ? 'after' : 'before'] = ids.at(-1)!;
  }
  return groups.slice(0, span.limit);
}

function rowIds({ snapshot, sessions, memo }: Source, span: Span): number[] {
  const ascending = (a: number, b: number): number => a - b;
  const order = span.end === 'oldest' ? 'ASC' : 'DESC';
  const nearest = `SELECT id FROM messages WHERE session_id = ? AND id > ? AND id < ? ORDER BY id ${order} LIMIT ?`;
  // With no index by id, the ids after the cursor are listed once. They come from an index, so no row is read.
  const later = `SELECT id FROM messages WHERE session_id IN ${slots(sessions)} AND +id > ?`;
  const listed = (): { after: number; ids: number[] } => ({
    after: span.after,
    ids: snapshot.values<number>(later, ...sessions, span.after).sort(ascending),
  });
  let ids: number[];
  if (snapshot.isIndexedBy('id')) {
    ids = sessions.flatMap((id) => snapshot.values<number>(nearest, id, span.after, span.before, span.limit));
    ids.sort(ascending);
  } else {
    const known = memo.of('ids', listed);
    if (known.after > span.after) Object.assign(known, listed());
    ids = known.ids;
  }
  return [...within(ids, (id) => id, span)];
}

/** The groups whose first copy is one of these rows, in the same order. */
function groupsLedBy(source: Source, ids: number[]): Group[] {
  const { snapshot, sessions, memo } = source;
  const rows = snapshot.all<{ id: number; timestamp: number; isShared: number }>(
    `SELECT own.id, timestamp, EXISTS (
       SELECT 1 FROM messages AS other
       WHERE other.session_id IN ${slots(sessions)} AND other.timestamp IS own.timestamp AND +other.id <> own.id
     ) AS isShared
     FROM json_each(?) AS wanted CROSS JOIN messages AS own ON own.id = wanted.value WHERE ${snapshot.shown}`,
    ...sessions,
    JSON.stringify(ids),
  );
  return rows.flatMap(({ id: position, timestamp, isShared }) => {
    if (!isShared) return { position, id: position };
    const compute = (): Map<number, number> => groupRows(source, 'timestamp IS ?', timestamp);
    const id = memo.of(`at ${timestamp}`, compute, ({ size }) => size > CROWD).get(position);
    return id === undefined ? [] : { position, id };
  });
}

/** From each group's position to its shown row, by position. */
function groupRows({ snapshot, sessions }: Source, condition: string, ...parameters: unknown[]): Map<number, number> {
  const sql = `SELECT ${storedColumns(snapshot)} FROM messages
    WHERE session_id IN ${slots(sessions)} AND ${condition} AND ${snapshot.shown}`;
  const groups = new Map<string, Copy & Group>();
  for (const row of snapshot.each<StoredRow>(sql, ...sessions, ...parameters)) {
    const key = copyKey(row);
    const known = groups.get(key);
    const { id, active } = known && outranks(known, row) ? known : row;
    groups.set(key, { id, active, position: Math.min(row.id, known?.position ?? row.id) });
  }
  const sorted = [...groups.values()].sort((a, b) => a.position - b.position);
  return new Map(sorted.map(({ position, id }) => [position, id]));
}
