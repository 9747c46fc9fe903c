import type * as v from 'valibot';
import type { ReportInput } from '../inputs.js';
import { heldFor } from '../leases/liveness.js';
import type { RoleStore, Scope } from '../scope.js';
import type { ReportReceipt } from '../shapes.js';
import type { EventRow } from '../tables.js';
import { appendEvent, findRetried } from './events.js';
import type { Secrets } from './secrets.js';

export function report(
  store: RoleStore,
  { mask, digest }: Secrets,
  { text, options, ...named }: v.InferOutput<typeof ReportInput>,
): Promise<ReportReceipt> {
  const { id, kind, task } = named;
  // The conversation is left out, so that an agent that restarts can still retry.
  const content = { digest: digest(kind, task, text, options) };
  const event = { ...named, ...content, text: mask(text), options: JSON.stringify(options.map(mask)) };

  async function append(scope: Scope): Promise<EventRow> {
    if (kind === 'update') return appendEvent(scope, { ...event, question: null, silent: 0 });
    const { db, state } = scope;
    const wording = digest(task, text.normalize().trim().replace(/\s+/g, ' '), options);
    const first = await db
      .selectFrom('lease_pending')
      .select('seq')
      .where('role', '=', state.role)
      .where('wording', '=', wording)
      .executeTakeFirst();
    if (first) return appendEvent(scope, { ...event, question: first.seq, silent: 1 });
    const row = await appendEvent(scope, { ...event, question: state.events + 1, silent: 0 });
    await db.insertInto('lease_pending').values({ role: state.role, seq: row.seq, task, wording }).execute();
    state.pending++;
    return row;
  }

  return store.write(async (scope) => {
    const retried = await findRetried(scope, event);
    const sameAs = await firstAsking(scope, retried ?? (await append(scope)));
    const speaker = (await heldFor(scope)) > 0 ? scope.state.owner : null;
    return { id, duplicate: retried !== undefined, ...(sameAs && { sameAs }), speaker };
  });
}

async function firstAsking({ db }: Scope, { role, seq, question }: EventRow): Promise<ReportReceipt['sameAs']> {
  if (question === null || question === seq) return undefined;
  const events = db.selectFrom('lease_events').select(['id', 'source']);
  return events.where('role', '=', role).where('seq', '=', question).executeTakeFirst();
}
