import type { Delta, Pass, References } from '@onceover/contract';
import { carriesPassword, findWrites } from '@onceover/scorer';
import { sleep } from '../host/wait.js';
import type { Run } from '../run.js';
import { within, type Session } from '../session/session.js';
import { cleanPass, type CleanPass } from './clean-pass.js';
import { watchLateChanges } from './late.js';

/** How long a reference is watched, at least, for a part of the effect that lands after the reply. */
const LINGER_MS = 300;
const IDLE_WATCH_MS = 1500;

interface Taken {
  references: References;
  first: CleanPass;
  log: string[];
  canGate(table: string): boolean;
  /** The second reference's state as it is now. Its app is kept running, to show changes that land late. */
  lookAgain(): Promise<Delta>;
}

/** Lets what `before` set going come to rest, so that it is not taken for the journey's doing. */
export async function restAfterBefore({ run, stores }: Session): Promise<void> {
  if (run.testCase.before.length === 0) return;
  await stores.mark();
  await watchLateChanges(stores, false, run.testCase.settle ?? 500);
}

async function once(session: Session, waits: boolean): Promise<CleanPass> {
  if (waits) await restAfterBefore(session);
  const clean = await cleanPass(session, { waits });
  const { stopped } = clean.pass;
  if (!stopped) return clean;
  const step = session.run.testCase.journey[stopped.step]!;
  throw await session.brokenStep(step, `The journey fails with no fault. ${stopped.message}`);
}

/** The second deliberate action: the case's `control:` steps, or else the journey again from where it began. */
async function twice(session: Session, waits: boolean, first: CleanPass, startPage: string | undefined): Promise<Pass> {
  const { journey, control, timeout } = session.run.testCase;
  const writes = findWrites([first.pass, first.pass]);
  if (writes.length === 0) return first.pass;
  if (control) return (await cleanPass(session, { waits, again: { steps: control } })).pass;
  const goesByItself = journey.find(({ kind }) => kind !== 'request')?.kind === 'goto';
  const quietMs = Math.min(timeout, 1500 + 2 * first.durationMs);
  const { user, wire } = session;
  const walkAgain = async (): Promise<Pass> => {
    if (startPage?.startsWith('http') && !goesByItself) await user.perform({ kind: 'goto', operand: startPage });
    return (await cleanPass(session, { waits, again: { writes, quietMs } })).pass;
  };
  const pass = await walkAgain();
  if (!user.tab || !pass.stopped || wire.writes.length > 0 || !first.pass.exchanges.some(carriesPassword)) return pass;
  // The journey signs in, and an app shows that form only to a stranger.
  await user.tab.forgetUser();
  return walkAgain();
}

async function onceAndTwice(
  run: Run,
  waits: boolean,
): Promise<Pick<Taken, 'first' | 'log' | 'canGate'> & { again: Pass }> {
  const session = await run.session();
  return within(session, async () => {
    const startPage = session.user.tab?.page.url();
    const first = await once(session, waits);
    const { log } = session.sanitizer;
    const again = await twice(session, waits, first, startPage);
    await session.close();
    return { first, again, log, canGate: (table) => session.stores.canGate(table) };
  });
}

/** What changes when the app is only read from, or for `idleMs` left alone. */
async function unprompted({ stores, app, sanitizer }: Session, idleMs: number): Promise<Delta> {
  await stores.mark();
  await app.probe(AbortSignal.timeout(5000));
  await sleep(idleMs);
  return sanitizer.delta(await stores.changes());
}

async function onceMore(run: Run, waits: boolean): Promise<{ pass: Pass; noise: Delta[] } & Pick<Taken, 'lookAgain'>> {
  const session = await run.session();
  return within(session, async () => {
    const noise = [await unprompted(session, 0)];
    const { pass } = await once(session, waits);
    const lingered = sleep(waits ? 0 : LINGER_MS);
    if (waits) {
      // The effect had landed by the last checkpoint. A table that changed only later was changed by a read or a timer.
      const landed = new Set(pass.checkpoints.at(-1)?.after.map(({ table }) => table));
      noise.push(
        pass.delta.filter(({ table }) => !landed.has(table)),
        await unprompted(session, IDLE_WATCH_MS),
      );
    }
    const look = async (): Promise<Delta> => {
      await lingered;
      const delta = waits ? pass.delta : session.sanitizer.delta(await session.stores.changes());
      await session.close();
      return delta;
    };
    // With shared data, the next session would show up as late changes.
    const early = run.isIsolated ? undefined : await look();
    return { pass, noise, lookAgain: async () => early ?? look() };
  });
}

/** The fault-free runs that every scenario is held against. */
export async function takeReferences(run: Run, waits: boolean): Promise<Taken> {
  const [second, { again, ...taken }] = run.isIsolated
    ? await Promise.all([onceMore(run, waits), onceAndTwice(run, waits)])
    : [await onceMore(run, waits), await onceAndTwice(run, waits)];
  const references: References = { once: [taken.first.pass, second.pass], twice: again, unprompted: second.noise };
  return { ...taken, references, lookAgain: second.lookAgain };
}
