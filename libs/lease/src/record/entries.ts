import type { Kysely, SelectQueryBuilder } from 'kysely';
import { prepared } from '../prepared.js';
import type { Scope } from '../scope.js';
import type { Entry } from '../shapes.js';
import type { EventRow, Tables } from '../tables.js';

type Joined = Tables & { event: EventRow; asked: EventRow };
type EntryRow = EventRow & { asked_id: string; asked_source: string; asked_text: string };
export type EntryQuery = SelectQueryBuilder<Joined, 'event', EntryRow>;

/** A role's events, each with the question that it belongs to. */
export const selectEntries = (db: Kysely<Tables>, role: string): EntryQuery =>
  db
    .selectFrom('lease_events as event')
    .leftJoin('lease_events as asked', (join) =>
      join.onRef('asked.role', '=', 'event.role').onRef('asked.seq', '=', 'event.question'),
    )
    .selectAll('event')
    .select(['asked.id as asked_id', 'asked.source as asked_source', 'asked.text as asked_text'])
    .where('event.role', '=', role) as unknown as EntryQuery;

export function toEntry(row: EntryRow): Entry {
  const { kind, id, source, task, conversation, text } = row;
  const options = JSON.parse(row.options) as string[];
  const entry = { kind, id, source, task, conversation, text, options, createdAt: row.created_at };
  if (kind === 'update' || kind === 'question') return entry;
  return { ...entry, question: { id: row.asked_id, source: row.asked_source, text: row.asked_text } };
}

interface Latest {
  kind: 'answer' | 'update';
  task: string | undefined;
  /** Read the record as it stood when it had this many events. */
  asOf: number;
  limit: number;
}

const newestFirst = (db: Kysely<Tables>, { role, kind, asOf, limit }: Latest & { role: string }): EntryQuery =>
  selectEntries(db, role)
    .where('event.kind', '=', kind)
    .where('event.seq', '<=', asOf)
    .where((where) => where('event.ended_by', 'is', null).or('event.ended_by', '>', asOf))
    .orderBy('event.seq', 'desc')
    .limit(limit);

const selectLatest = prepared(newestFirst);
const selectLatestOfTask = prepared((db, values: Latest & { role: string }) =>
  newestFirst(db, values).where('event.task', '=', values.task!),
);

/** Oldest first. */
export async function latestEntries(scope: Scope, wanted: Latest): Promise<Entry[]> {
  const select = wanted.task === undefined ? selectLatest : selectLatestOfTask;
  return (await select(scope, { ...wanted, role: scope.state.role })).map(toEntry).reverse();
}
