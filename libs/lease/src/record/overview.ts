import type { QuestionRef } from '../inputs.js';
import { heldFor } from '../leases/liveness.js';
import { livingParticipants } from '../leases/participants.js';
import type { Scope } from '../scope.js';
import type { Entry, Outcome, Status, TaskContext } from '../shapes.js';
import { latestEntries, selectEntries, toEntry } from './entries.js';
import { findAsking } from './events.js';

/** Nothing here reads more than it returns: lists come from an index up to a limit, and totals from counters. */

const PENDING_IN_STATUS = 20;

async function oldestPending({ db, state }: Scope, task: string | undefined, limit: number): Promise<Entry[]> {
  const oldest = db
    .selectFrom('lease_pending')
    .select('seq')
    .where('role', '=', state.role)
    .$if(task !== undefined, (query) => query.where('task', '=', task!))
    .orderBy('seq')
    .limit(limit);
  const rows = await selectEntries(db, state.role).where('event.seq', 'in', oldest).orderBy('event.seq').execute();
  return rows.map(toEntry);
}

export async function status(scope: Scope): Promise<Status> {
  const { role, owner, epoch, events, publications, pending, answers, refused, audit_head } = scope.state;
  const expiresInMs = await heldFor(scope);
  const participants = (await livingParticipants(scope)).map((one) => one.owner);
  return {
    role,
    lease: epoch === 0 ? null : { owner, epoch, active: expiresInMs > 0, expiresInMs },
    standbys: participants.filter((other) => other !== owner || expiresInMs === 0),
    counts: { events, publications, pending, answers, refused },
    pending: await oldestPending(scope, undefined, PENDING_IN_STATUS),
    auditHead: audit_head,
  };
}

export async function taskContext(
  scope: Scope,
  { task, limit }: { task?: string; limit: number },
): Promise<TaskContext> {
  const oneMore = { task, asOf: scope.state.events, limit: limit + 1 };
  const pending = await oldestPending(scope, task, oneMore.limit);
  const answers = await latestEntries(scope, { ...oneMore, kind: 'answer' });
  const updates = await latestEntries(scope, { ...oneMore, kind: 'update' });
  return {
    pending: pending.slice(0, limit),
    answers: answers.slice(-limit),
    updates: updates.slice(-limit),
    more: { pending: pending.length > limit, answers: answers.length > limit, updates: updates.length > limit },
  };
}

export async function outcome(scope: Scope, reference: QuestionRef): Promise<Outcome> {
  const asking = await findAsking(scope, reference);
  const answer = await selectEntries(scope.db, scope.state.role)
    .where('event.question', '=', asking.question)
    .where('event.kind', '=', 'answer')
    .where('event.ended_by', 'is', null)
    .executeTakeFirst();
  if (answer) return { state: 'answered', answer: toEntry(answer) };
  return { state: asking.ended_by === null ? 'pending' : 'withdrawn' };
}
