import { isAction, isOnRoute, type Pass, type Probes, type Step, type Write } from '@onceover/contract';
import { pollUntil } from '../host/wait.js';
import type { Session } from '../session/session.js';
import type { WriteHandler } from '../session/wire.js';
import { StepFailure } from '../step-failure.js';

/** A page may put off its write, as an autosave does. */
const WRITE_PATIENCE_MS = 2000;

interface Route {
  /** The writes that a clean run sends. Unknown in the first one. */
  writes?: Write[];
  /** In place of the journey. */
  steps?: Step[];
  onWrite: WriteHandler;
  /** Performs a step. The default is to do just that. */
  perform?(step: Step, index: number): Promise<void>;
  /** Runs after each step during which writes were sent. */
  afterWrites?(): Promise<void>;
}

type Walked = Pick<Pass, 'stopped' | 'baselineProbes'>;

async function baselineProbes({ stores }: Session): Promise<Probes> {
  // An app may make its tables on the first write. A wrong query is reported when it is run again at the end.
  return stores.probe().catch(() => ({ rows: [], sql: [] }));
}

/** Walks the journey once, as a new intent, from a new baseline. */
export async function walk(session: Session, route: Route): Promise<Walked> {
  const { wire, user, stores } = session;
  const journey = route.steps ?? session.run.testCase.journey;
  await stores.mark();
  const walked: Walked = { baselineProbes: await baselineProbes(session) };
  session.newIntent();
  user.readings = {};
  const underWay = new Set<unknown>();
  wire.begin(async (request, record, forward) => {
    underWay.add(record);
    await route.onWrite(request, record, forward).finally(() => underWay.delete(record));
  });

  let settled = 0;
  const finishWrites = async (): Promise<void> => {
    if (wire.writes.length === settled) return;
    const awaited = [...underWay];
    await user.patiently(WRITE_PATIENCE_MS, (signal) =>
      pollUntil(() => !awaited.some((one) => underWay.has(one)), signal),
    );
    settled = wire.writes.length;
    await wire.held;
    await route.afterWrites?.();
  };
  const awaitWrites = async (haveCome: () => boolean): Promise<void> => {
    if (!user.tab || haveCome()) return;
    await pollUntil(haveCome, WRITE_PATIENCE_MS);
    await user.settle();
  };
  const hasCome = (write: Write): boolean =>
    wire.writes.filter((sent) => sent.step === write.step && isOnRoute(write, session.sanitizer.address(sent))).length >
    write.occurrence;

  for (const [index, step] of journey.entries()) {
    if (isAction(step)) wire.step = index;
    try {
      await (route.perform ? route.perform(step, index) : user.perform(step));
      await awaitWrites(() => (route.writes ?? []).every((write) => write.step !== index || hasCome(write)));
    } catch (error) {
      if (!(error instanceof StepFailure)) throw error;
      walked.stopped = { step: index, message: `${route.steps ? 'control' : 'journey'}[${index}] ${error.message}` };
      break;
    } finally {
      await finishWrites();
    }
  }
  if (!walked.stopped) await awaitWrites(() => wire.writes.length > 0);
  await finishWrites();
  return walked;
}

/** Reads the state and the screen at the end of a walk, and gives the pass as masked evidence. */
export async function finishPass(
  session: Session,
  walked: Walked,
  seen: Pick<Pass, 'checkpoints' | 'late'>,
  afterReading?: () => Promise<void>,
): Promise<Pass> {
  const { wire, user, stores, sanitizer } = session;
  const screen = await user.tab?.screen();
  const delta = await stores.changes();
  const probes = await stores.probe();
  await afterReading?.();
  return sanitizer.pass({
    ...walked,
    ...seen,
    exchanges: wire.exchanges,
    delta,
    probes,
    screen,
    readings: user.readings,
  });
}
