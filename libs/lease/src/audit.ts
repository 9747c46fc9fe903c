import { hash } from 'node:crypto';
import { pick, prepared } from './prepared.js';
import type { Scope } from './scope.js';
import type { AuditEntry } from './shapes.js';
import type { EventRow, Tables } from './tables.js';

const SEALED = ['seq', 'action', 'actor', 'epoch', 'events', 'publications', 'at'] as const;
const CONTENT = ['kind', 'id', 'source', 'task', 'conversation', 'text', 'options', 'question'] as const;
const PAGE = 1000;

const insertAudit = prepared((db, row: Tables['lease_audit']) =>
  db.insertInto('lease_audit').values(pick(row, ['role', 'hash', ...SEALED])),
);

const seal = (previous: string, entry: Omit<AuditEntry, 'hash'>, event?: EventRow): string =>
  hash(
    'sha256',
    JSON.stringify([previous, SEALED.map((key) => entry[key]), event && CONTENT.map((key) => event[key])]),
  );

/** Each row's hash covers the row before it, and the event that it records. */
export async function appendAudit(
  scope: Scope,
  action: AuditEntry['action'],
  { owner, epoch }: { owner: string; epoch: number },
  event?: EventRow,
): Promise<void> {
  const { state } = scope;
  const { role, events, publications } = state;
  const entry = {
    seq: ++state.audits,
    action,
    actor: owner,
    epoch,
    events,
    publications,
    at: new Date().toISOString(),
  };
  state.audit_head = seal(state.audit_head, entry, event);
  await insertAudit(scope, { role, ...entry, hash: state.audit_head });
}

export const readAudit = ({ db, state }: Scope, page: { after: number; limit: number }): Promise<AuditEntry[]> =>
  db
    .selectFrom('lease_audit')
    .select([...SEALED, 'hash'])
    .where('role', '=', state.role)
    .where('seq', '>', page.after)
    .orderBy('seq')
    .limit(page.limit)
    .execute();

/** The number of the first audit row that is missing or no longer matches, if any. */
export async function findTampering(scope: Scope): Promise<number | undefined> {
  let previous = { seq: 0, hash: '', events: 0 };
  for (;;) {
    const entries = await readAudit(scope, { after: previous.seq, limit: PAGE });
    if (entries.length === 0) return previous.hash === scope.state.audit_head ? undefined : previous.seq + 1;
    const rows = await scope.db
      .selectFrom('lease_events')
      .selectAll()
      .where('role', '=', scope.state.role)
      .where('seq', '>', previous.events)
      .orderBy('seq')
      .limit(PAGE)
      .execute();
    const events = new Map(rows.map((row) => [row.seq, row]));
    for (const entry of entries) {
      const event = entry.action === 'record' ? events.get(entry.events) : undefined;
      if (entry.hash !== seal(previous.hash, entry, event)) return previous.seq + 1;
      previous = entry;
    }
  }
}
