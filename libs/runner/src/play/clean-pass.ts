import { isAction, isSuccess, type Checkpoint, type Pass, type Step, type Write } from '@onceover/contract';
import { pollUntil, sleep } from '../host/wait.js';
import type { Session } from '../session/session.js';
import { watchLateChanges } from './late.js';
import { formStands } from './standing-form.js';
import { finishPass, walk } from './walk.js';

/** A write may be waiting for the next one, as a long poll does. */
const TURN_PATIENCE_MS = 1000;
/** A second action that seems to have saved nothing may only be slower to commit than the first was. */
const SECOND_COMMIT_MS = 300;

export interface CleanPass {
  pass: Pass;
  /** The page's text after each step that sent a write and the waits that follow it. */
  screens: Map<number, string>;
  /** Those of these steps whose form was closed or cleared by then. */
  formsPutAway: Set<number>;
  /** A whole number, as time limits are made from it and Node takes no other. */
  durationMs: number;
  slowestWriteMs: number;
}

interface CleanOptions {
  /** Whether to wait after each write for changes that land late. */
  waits: boolean;
  /** For a second action: the first one's writes, and how long a step may take now that it may be refused. */
  again?: { writes?: Write[]; quietMs?: number; steps?: Step[] };
}

/** One fault-free walk, with storage read on both sides of every write. */
export async function cleanPass(session: Session, { waits, again }: CleanOptions): Promise<CleanPass> {
  const { wire, user, stores, sanitizer } = session;
  const checkpoints: Checkpoint[] = [];
  const late: Pass['late'] = [];
  const screens = new Map<number, string>();
  const formsPutAway = new Set<number>();
  const noteScreen = async (sender: number, screen: string): Promise<void> => {
    screens.set(sender, screen);
    if (!again && !(await formStands(session, sender))) formsPutAway.add(sender);
  };
  const failures: unknown[] = [];
  const read = (): ReturnType<typeof stores.changes> =>
    stores.changes().catch((error: unknown) => (failures.push(error), []));
  /** A heartbeat is watched once, or the watching would never end. */
  const watched = new Set<string>();
  let lastWrite = Promise.resolve();
  let [watchedMs, slowestWriteMs] = [0, 0];
  const watchAfter = async (checkpoint: Checkpoint, isQueued: boolean): Promise<void> => {
    const began = performance.now();
    const isDue = isQueued || checkpoint.before === checkpoint.after;
    late.push(...(await watchLateChanges(stores, isDue, session.run.testCase.settle)));
    checkpoint.after = await read();
    watchedMs += performance.now() - began;
  };

  const walked = await walk(session, {
    writes: again?.writes,
    steps: again?.steps,
    async onWrite(_, record, forward) {
      // Writes take turns, so that each change is put down to the write that made it.
      const earlier = lastWrite;
      const isNew = watched.size < watched.add(`${record.step} ${record.url}`).size;
      const watches = waits && isNew;
      lastWrite = Promise.race([earlier, sleep(TURN_PATIENCE_MS, undefined, { ref: false })]).then(async () => {
        const before = await read();
        const sentAt = performance.now();
        await forward();
        slowestWriteMs = Math.max(slowestWriteMs, performance.now() - sentAt);
        if (again && isNew && !waits && isSuccess(record.reply))
          await pollUntil(async () => (await read()) !== before, SECOND_COMMIT_MS);
        const checkpoint = { exchange: wire.exchanges.indexOf(record), before, after: await read() };
        if (watches) await watchAfter(checkpoint, record.reply?.status === 202).catch((error) => failures.push(error));
        checkpoints.push(checkpoint);
      });
      // What changes while the client's next requests are held back is this write's doing, and not theirs.
      if (watches) wire.held = lastWrite;
      await lastWrite;
    },
    async perform(step) {
      const sender = wire.writes.at(-1)?.step;
      if (user.tab && !again && isAction(step) && sender !== undefined && !screens.has(sender))
        await noteScreen(sender, sanitizer.screen(await user.tab.screen()));
      await user.perform(step, again?.quietMs);
    },
  });
  const durationMs = Math.max(0, Math.round(wire.elapsedMs - watchedMs));
  if (failures.length > 0) throw failures[0];
  if (!again) {
    session.app.assertAlive();
    if (!walked.stopped && wire.writes.length > 0 && (waits || checkpoints.some(({ after }) => after.length > 0)))
      stores.assertPresent();
  }
  const pass = await finishPass(session, walked, { checkpoints, late });
  const sender = wire.writes.at(-1)?.step;
  if (sender !== undefined && !screens.has(sender)) await noteScreen(sender, pass.screen ?? '');
  return { pass, screens, formsPutAway, durationMs, slowestWriteMs };
}
