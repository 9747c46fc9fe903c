import type * as v from 'valibot';
import type { AnswerInput, WithdrawalInput } from '../inputs.js';
import { LeaseError } from '../lease-error.js';
import type { Scope } from '../scope.js';
import type { Receipt } from '../shapes.js';
import type { EventRow } from '../tables.js';
import { amendEvent, appendEvent, findAsking, findRetried, findStanding, type Asking } from './events.js';
import type { Secrets } from './secrets.js';

export async function answer(
  scope: Scope,
  secrets: Secrets,
  input: v.InferOutput<typeof AnswerInput>,
): Promise<Receipt> {
  const asking = await findAsking(scope, input);
  const digest = secrets.digest('answer', asking.question, input.text);
  const standing = await findStanding(scope, asking.question, 'answer');
  const replaced = input.correct ? standing : undefined;
  const id = input.id ?? `answer-${secrets.digest(digest, replaced?.seq).slice(0, 16)}`;
  if (await findRetried(scope, { id, source: input.operator, digest })) return { id, duplicate: true };
  if (standing?.digest === digest) return { id: standing.id, duplicate: true };
  if (standing && !replaced) {
    const cause = `${standing.source} has already answered "${asking.id}"`;
    throw new LeaseError('conflict', `${cause}. To replace that answer, send this one as a correction.`);
  }
  const text = secrets.mask(input.text);
  const options = JSON.parse(asking.options) as string[];
  if (options.length > 0 && !options.includes(text) && !input.other) {
    const listed = options.map((option) => JSON.stringify(option)).join(', ');
    throw new LeaseError('bad_input', `Answer "${asking.id}" with one of ${listed}, or mark the answer as "other".`);
  }
  if (!replaced && !(await closeQuestion(scope, asking.question)))
    throw new LeaseError('conflict', `"${asking.id}" was withdrawn, and needs no answer.`);

  const event = { kind: 'answer', id, source: input.operator, text, digest, silent: 0 } as const;
  const { seq } = await appendEvent(scope, { ...about(asking), ...event });
  if (replaced) await amendEvent(scope, replaced.seq, { ended_by: seq });
  else scope.state.answers++;
  return { id, duplicate: false };
}

/** Takes back one asking. The question stays pending for as long as anyone else asks it. */
export async function withdraw(
  scope: Scope,
  secrets: Secrets,
  input: v.InferOutput<typeof WithdrawalInput>,
): Promise<Receipt> {
  const asking = await findAsking(scope, input);
  const digest = secrets.digest('withdrawal', asking.seq);
  const id = `withdrawal-${digest.slice(0, 16)}`;
  if (asking.ended_by !== null) return { id, duplicate: true };
  if (await findStanding(scope, asking.question, 'answer'))
    throw new LeaseError('conflict', `"${asking.id}" has been answered, so it cannot be withdrawn. Read its answer.`);

  await amendEvent(scope, asking.seq, { ended_by: scope.state.events + 1 });
  const isLast = !(await findStanding(scope, asking.question, 'question'));
  if (isLast) await closeQuestion(scope, asking.question);
  const silent = isLast && asking.question <= scope.state.spoken ? 0 : 1;
  const text = secrets.mask(input.reason);
  await appendEvent(scope, { ...about(asking), kind: 'withdrawal', id, source: input.source, text, digest, silent });
  return { id, duplicate: false };
}

const about = (asking: Asking): Pick<EventRow, 'task' | 'conversation' | 'question' | 'options'> => ({
  task: asking.task,
  conversation: asking.conversation,
  question: asking.question,
  options: '[]',
});

/** Whether the question was still pending. If its turn has not come, it is never published. */
async function closeQuestion(scope: Scope, seq: number): Promise<boolean> {
  const { db, state } = scope;
  const removal = db.deleteFrom('lease_pending').where('role', '=', state.role).where('seq', '=', seq);
  if ((await removal.executeTakeFirst()).numDeletedRows === 0n) return false;
  state.pending--;
  if (seq > state.spoken) await amendEvent(scope, seq, { silent: 1 });
  return true;
}
