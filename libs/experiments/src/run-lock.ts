import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';

/** How long a run may stall before another may take over. One that dies makes way at once. */
const TTL_MS = 10_000;
const OWNER = 'run';

/** Runs a write unless another run has taken over, and keeps any from doing so meanwhile. */
export type Fence = <Result>(write: () => Promise<Result>) => Promise<Result>;

/** Holds the experiment's lease while `work` runs. */
export async function withRunLock<Result>(
  home: string,
  id: string,
  work: (fence: Fence) => Promise<Result>,
  busy = new OnceoverError('busy', `Experiment ${id} is already running. Wait for that run to end, or stop it.`),
): Promise<Result> {
  const { LeaseError, openCoordinator } = await import('@onceover/lease');
  const explain = (error: unknown): never => {
    if (!(error instanceof LeaseError)) throw error;
    if (error.code !== 'fenced') throw new OnceoverError('unwritable', error.message);
    const cause = `This run of experiment ${id} stalled, and another took over, so its verdict was not recorded.`;
    throw new OnceoverError('superseded', `${cause} "onceover experiment status" shows where things stand.`);
  };
  const coordinator = await openCoordinator(join(home, 'locks', `${id}.lease`)).catch(explain);
  try {
    const role = coordinator.role(OWNER);
    const hold = await role.hold(OWNER, TTL_MS);
    if (!hold) throw busy;
    return await work(async (write) => {
      // If the lease ran out and nobody came, the very next epoch is ours, and the verdict still stands.
      const latest = await role.acquire(OWNER, TTL_MS);
      return role.fence(latest?.epoch === hold.token.epoch + 1 ? latest : hold.token, write);
    });
  } catch (error) {
    return explain(error);
  } finally {
    await coordinator.close();
  }
}
