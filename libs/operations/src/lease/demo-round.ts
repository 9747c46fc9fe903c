import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openCoordinator, type AuditEntry, type Publication, type Role } from '@onceover/lease';
import type { Scratch } from '@onceover/runner';
import type { Round } from './declarations.js';
import { Participants } from './demo-participants.js';

const TASK = 'duplicate orders';
const ANSWER = 'Keep the first, and refund the second';
const PATIENCE_MS = 20_000;

interface Stage {
  role: Role;
  participants: Participants;
  /** Runs while no participant is inside a write. */
  betweenWrites(work: () => Promise<void>): Promise<void>;
}

interface Step {
  text: string;
  ok: boolean;
  takeoverMs?: number;
}

async function say(
  role: Role,
  id: string,
  kind: 'update' | 'question',
  text: string,
): Promise<Publication | undefined> {
  await role.report({ id, kind, text, task: TASK, source: 'demo' });
  for await (const publication of role.watch({ signal: AbortSignal.timeout(PATIENCE_MS) }))
    if (publication.id === id) return publication;
  return undefined;
}

function isByHolders(audit: AuditEntry[]): boolean {
  return audit.every(({ action, actor, epoch }, index) => {
    const grant = audit.slice(0, index).findLast((earlier) => earlier.action === 'acquire');
    return action !== 'publish' || (grant?.actor === actor && grant.epoch === epoch);
  });
}

/** Each step is judged on what was seen. The round ends at the first that fails. */
async function* play({ role, participants, betweenWrites }: Stage): AsyncGenerator<Step> {
  participants.start('Ada');
  const first = await participants.hear('acquired', { from: 'Ada' });
  for (const name of ['Bo', 'Cy']) participants.start(name);
  const standbys = await Promise.all(['Bo', 'Cy'].map((from) => participants.hear('standby', { from })));
  yield { ok: [first, ...standbys].every(Boolean), text: 'Three processes start. Ada speaks; Bo and Cy stand by.' };

  const asked = await say(role, 'refund', 'question', 'Which of two equal orders stays?');
  await role.answer({ question: 'refund', text: ANSWER, operator: 'operator' });
  yield { ok: asked?.epoch === 1, text: `Ada asks which of two equal orders stays. The answer is saved: "${ANSWER}".` };

  const killedAt = performance.now();
  participants.signal('Ada', 'SIGKILL');
  const second = await participants.hear('acquired', { since: killedAt });
  if (!second) return yield { ok: false, text: 'Ada is killed, and another takes over.' };
  const takeoverMs = Math.round((second.at - killedAt) * 10) / 10;
  yield { ok: true, takeoverMs, text: `Ada is killed. ${second.name} takes over ${takeoverMs} ms later.` };

  const next = await say(role, 'notify', 'question', 'Should the customer be told?');
  yield {
    ok: next?.epoch === 2 && next.knownAnswers.some(({ text }) => text === ANSWER),
    text: `${second.name} publishes the next question at epoch 2, with the answer that Ada was given.`,
  };

  const pausedAt = performance.now();
  await betweenWrites(() => sleep(50, participants.signal(second.name, 'SIGSTOP')));
  const third = await participants.hear('acquired', { since: pausedAt });
  const update = third && (await say(role, 'done', 'update', 'The second order is refunded.'));
  yield {
    ok: update?.epoch === 3,
    text: `${second.name} is paused. Its lease runs out, and ${third?.name ?? 'another'} publishes at epoch 3.`,
  };

  participants.signal(second.name, 'SIGCONT');
  const refusal = await participants.hear('fenced', { from: second.name });
  const audit = await role.audit();
  yield {
    ok: refusal !== undefined && audit.some(({ action, epoch }) => action === 'refuse' && epoch === 2),
    text: `${second.name} wakes and tries its old token. It is refused.`,
  };

  const said = (await role.publications()).map(({ kind, id }) => (kind === 'answer' ? kind : id));
  const pending = (await role.status()).pending.map(({ id }) => id);
  yield {
    ok: said.join() === 'refund,answer,notify,done' && pending.join() === 'notify' && isByHolders(audit),
    text: 'Everything was published once, in order, by the holder of the moment. The open question is still pending.',
  };
}

export async function playRound(scratch: Scratch, round: number, tell: (step: Step) => void): Promise<Round> {
  const file = join(scratch.folder('round'), 'lease.db');
  const coordinator = await openCoordinator(file);
  const participants = new Participants(scratch, ['--db', file]);
  const [role, director] = [coordinator.role(), coordinator.role('director')];
  const betweenWrites: Stage['betweenWrites'] = async (work) =>
    director.fence((await director.acquire('demo', 60_000))!, work);
  try {
    const steps: Step[] = [];
    for await (const step of play({ role, participants, betweenWrites })) {
      steps.push(step);
      tell(step);
      if (!step.ok) break;
    }
    return {
      round,
      passed: steps.every(({ ok }) => ok),
      takeoverMs: steps.find((step) => 'takeoverMs' in step)?.takeoverMs,
      pids: participants.pids,
      steps: steps.map(({ text, ok }) => ({ text, ok })),
      status: await role.status(),
      publications: await role.publications(),
      audit: await role.audit(),
    };
  } finally {
    await participants.stop();
    await coordinator.close();
  }
}
