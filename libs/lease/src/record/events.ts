import { appendAudit } from '../audit.js';
import type { QuestionRef } from '../inputs.js';
import { LeaseError } from '../lease-error.js';
import { pick, prepared } from '../prepared.js';
import type { Scope } from '../scope.js';
import type { EventRow } from '../tables.js';

const GIVEN = [
  'kind',
  'id',
  'source',
  'task',
  'conversation',
  'text',
  'options',
  'digest',
  'question',
  'silent',
] as const;
type NewEvent = Pick<EventRow, (typeof GIVEN)[number]>;

const insertEvent = prepared((db, row: EventRow) =>
  db.insertInto('lease_events').values(pick(row, ['role', 'seq', 'ended_by', 'created_at', ...GIVEN])),
);

const selectById = prepared((db, { role, id, source }: Pick<EventRow, 'role' | 'id' | 'source'>) =>
  db.selectFrom('lease_events').selectAll().where('role', '=', role).where('id', '=', id).where('source', '=', source),
);

export async function appendEvent(scope: Scope, event: NewEvent): Promise<EventRow> {
  const { state } = scope;
  const row = { ...event, role: state.role, seq: ++state.events, ended_by: null, created_at: new Date().toISOString() };
  await insertEvent(scope, row);
  await appendAudit(scope, 'record', { owner: row.source, epoch: state.epoch }, row);
  scope.ring('record');
  return row;
}

/** The event that this one retries, if any. Throws if the id was used for something else. */
export async function findRetried(
  scope: Scope,
  { id, source, digest }: Pick<EventRow, 'id' | 'source' | 'digest'>,
): Promise<EventRow | undefined> {
  const [earlier] = await selectById(scope, { role: scope.state.role, id, source });
  if (!earlier || earlier.digest === digest) return earlier;
  throw new LeaseError('conflict', `${source} has already used the id "${id}" for other content. Choose a new id.`);
}

export async function amendEvent(
  { db, state }: Scope,
  seq: number,
  change: Partial<Pick<EventRow, 'silent' | 'ended_by'>>,
): Promise<void> {
  await db.updateTable('lease_events').set(change).where('role', '=', state.role).where('seq', '=', seq).execute();
}

export type Asking = EventRow & { question: number };

export async function findAsking({ db, state }: Scope, { question: id, source }: QuestionRef): Promise<Asking> {
  const sharingId = await db
    .selectFrom('lease_events')
    .selectAll()
    .where('role', '=', state.role)
    .where('id', '=', id)
    .$if(source !== undefined, (query) => query.where('source', '=', source!))
    .execute();
  const askings = sharingId.filter((row): row is Asking => row.kind === 'question');
  if (askings.length === 0) {
    const from = source === undefined ? '' : ` from ${source}`;
    throw new LeaseError('not_found', `There is no question "${id}"${from}. The status lists the pending ones.`);
  }
  if (source === undefined && new Set(askings.map(({ question }) => question)).size > 1) {
    const sources = askings.map((asking) => asking.source).join(', ');
    throw new LeaseError('bad_input', `Several sources have a question "${id}". Name the source: ${sources}.`);
  }
  return askings.find(({ ended_by }) => ended_by === null) ?? askings[0]!;
}

/** A question's answer as last corrected, or an asking of it that is not withdrawn. */
export const findStanding = (
  { db, state }: Scope,
  question: number,
  kind: 'answer' | 'question',
): Promise<EventRow | undefined> =>
  db
    .selectFrom('lease_events')
    .selectAll()
    .where('role', '=', state.role)
    .where('question', '=', question)
    .where('kind', '=', kind)
    .where('ended_by', 'is', null)
    .limit(1)
    .executeTakeFirst();
