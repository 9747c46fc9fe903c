// One agent: contends for the role, and all the while reports, answers, withdraws and tries tokens that it once held.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LeaseError, openCoordinator, type SpeakerEvent, type Token } from '@onceover/lease';
import { dice, now, type Deed } from './notes.js';

const [location, worker, seed, ttl] = process.argv.slice(2) as [string, string, string, string];
const roll = dice(`${seed} ${worker}`);
const note = (deed: Deed): unknown => writeSync(1, `${JSON.stringify({ ...deed, worker, at: now() })}\n`);

/** Retries with the same id, as an agent must when it cannot tell whether its write committed. */
async function persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof LeaseError) || error.code !== 'unavailable') throw error;
      await sleep(50);
    }
  }
}

const role = (await persist(() => openCoordinator(location, { frozenTimeoutMs: 500 }))).role();
let oldToken: Token | undefined;

function onEvent(event: SpeakerEvent): void {
  note(event);
  if (event.event === 'acquired') oldToken = { role: 'speaker', owner: event.owner, epoch: event.epoch };
}

async function tryOldToken(token: Token): Promise<void> {
  try {
    const { count, through } = await role.publish(token);
    if (count > 0) note({ event: 'published', epoch: token.epoch, count, through });
  } catch (error) {
    if (!(error instanceof LeaseError)) throw error;
  }
  note({ event: 'tried old token' });
}

async function settle(question: string, task: string): Promise<void> {
  if (roll(3) === 0) {
    const { id } = await persist(() => role.withdraw({ question, source: worker }));
    return void note({ event: 'withdrew', id, question });
  }
  const text = `Answer ${roll(1e6)} to ${question}`;
  const { id } = await persist(() => role.answer({ question, text, operator: 'operator' }));
  note({ event: 'answered', id, question, task, text });
}

void role.speak({ name: worker, ttlMs: Number(ttl), onEvent });
note({ event: 'ready' });
const unsettled: [string, string][] = [];
for (let number = 1; ; number++) {
  const [id, task, began] = [`${worker}-${number}`, `task ${roll(100)}`, now()];
  const report = { id, task, source: worker, kind: roll(2) ? 'question' : 'update', text: `Text of ${id}` } as const;
  for (let copies = roll(8) === 0 ? 2 : 1; copies > 0; copies--) await persist(() => role.report(report));
  note({ event: 'reported', id, task, text: report.text, began });
  if (oldToken) await tryOldToken(oldToken);
  if (report.kind === 'question') unsettled.push([id, task]);
  if (unsettled.length > 0 && roll(3) === 0) await settle(...unsettled.splice(roll(unsettled.length), 1)[0]!);
  await sleep(roll(300));
}
