import type { Checkpoint, Exchange } from '@onceover/contract';
import type { Move } from '@onceover/faults';
import type { Exchange as HeldRequest } from '@onceover/recorder';
import { pollUntil, sleep } from '../host/wait.js';
import { recordBody, recordReply } from '../session/wire.js';
import type { Stage } from './stage.js';

const COMMIT_PATIENCE_MS = 2000;

interface Play {
  stage: Stage;
  request: HeldRequest;
  record: Exchange;
  fired: NonNullable<Stage['fired']>;
}

async function awaitCommit({ session: { stores, sanitizer }, lessons }: Stage, fired: Checkpoint): Promise<boolean> {
  if (lessons.settleMs > 0) await sleep(lessons.settleMs);
  return pollUntil(async () => {
    fired.after = await stores.changes();
    return lessons.profile.differs(sanitizer.delta(fired.before), sanitizer.delta(fired.after));
  }, COMMIT_PATIENCE_MS);
}

const MOVES: Record<Move, (play: Play) => Promise<void> | void> = {
  async deliver({ stage, request, record, fired }) {
    const signal = AbortSignal.timeout(stage.session.user.replyPatienceMs);
    const reply = await request.deliver({ signal }).catch(() => undefined);
    record.fate = 'lost';
    if (reply) recordReply(record, reply);
    stage.note('app', reply ? `answers ${reply.status}` : 'gives no answer');
    if (await awaitCommit(stage, fired)) stage.note('store', 'shows the write committed');
  },

  async restart({ stage, fired }) {
    stage.note('proxy', 'kills the app with SIGKILL');
    await stage.session.app.restart();
    fired.afterRestart = await stage.session.stores.changes();
    stage.note('app', 'is back on the same port and data');
  },

  lose({ stage, request, record }) {
    if (record.fate === 'pending') record.fate = 'dropped';
    stage.note('proxy', record.fate === 'dropped' ? 'drops the request' : 'loses the reply');
    request.lose();
  },
};

/** Plays the fault's schedule on the request that it has picked. */
export async function playMoves(stage: Stage, request: HeldRequest, record: Exchange): Promise<void> {
  const { wire, stores } = stage.session;
  recordBody(record, await request.readBody(), request.headers);
  const before = await stores.changes();
  const fired = { exchange: wire.exchanges.indexOf(record), before, after: before };
  stage.fired = fired;
  for (const move of stage.fault.moves) await MOVES[move]({ stage, request, record, fired });
}
