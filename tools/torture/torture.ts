import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openCoordinator } from '@onceover/lease';
import { Scratch } from '@onceover/runner';
import { bundleWorker } from './bundle.js';
import { check, type Account, type Violation } from './check.js';
import { Crowd } from './crowd.js';
import { readHistory } from './history.js';
import { dice } from './notes.js';
import { ownPostgres, type OwnPostgres } from './postgres.js';

export interface Plan {
  backend: 'sqlite' | 'postgres';
  /** Fixes every choice, though not how the operating system interleaves them. */
  seed: number;
  processes: number;
  actions: number;
  hasFencing: boolean;
}

export interface Findings {
  tally: Record<'kills' | 'pauses' | 'resumes' | 'restarts', number>;
  account: Account;
  violations: Violation[];
}

const TTL_MS = 300;
const MOST_PAUSED = 3;
const PATIENCE_MS = 40_000;

async function insist(what: string, happened: Promise<boolean>): Promise<void> {
  if (!(await happened)) throw new Error(`The torture run gave up waiting for ${what}.`);
}

/** So that even the shortest run has a process that wakes up with a token that is no longer good. */
async function deposeOnce(crowd: Crowd): Promise<void> {
  for (let attempt = 0; attempt < 30; attempt++) {
    const { speaker } = crowd;
    speaker?.signal('SIGSTOP');
    const isReplaced = await crowd.hears(
      ({ event, worker }) => event === 'acquired' && worker !== speaker?.name,
      TTL_MS * 4,
    );
    speaker?.signal('SIGCONT');
    if (speaker && isReplaced) {
      const tries = crowd.hears(
        ({ event, worker }) => event === 'tried old token' && worker === speaker.name,
        PATIENCE_MS,
        10,
      );
      return insist('the old speaker to try its token', tries);
    }
    await sleep(TTL_MS);
  }
  throw new Error('A paused speaker was never replaced.');
}

async function harass(crowd: Crowd, { seed, actions }: Plan, server?: OwnPostgres): Promise<Findings['tally']> {
  const roll = dice(`${seed}`);
  const tally = { kills: 0, pauses: 0, resumes: 0, restarts: 0 };
  for (let action = 0; action < actions && crowd.crashes.length === 0; action++) {
    const [choice, isAtSpeaker, index] = [roll(3), roll(2) === 0, roll(1e6)];
    const everyone = [...crowd.members];
    const paused = everyone.filter(({ isPaused }) => isPaused);
    const aim = (among: typeof everyone): (typeof everyone)[number] =>
      among.find((member) => isAtSpeaker && member === crowd.speaker) ?? among[index % among.length]!;
    if (choice === 0) {
      tally.kills++;
      await aim(everyone).kill();
      const { name } = crowd.add();
      await crowd.hears(({ worker }) => worker === name, TTL_MS);
    } else if (paused.length >= Math.min(MOST_PAUSED, everyone.length - 1) || (choice === 1 && paused.length > 0)) {
      tally.resumes++;
      paused[index % paused.length]!.signal('SIGCONT');
    } else {
      tally.pauses++;
      aim(everyone.filter(({ isPaused }) => !isPaused)).signal('SIGSTOP');
    }
    if (server && action === actions >> 1) {
      tally.restarts++;
      await server.restart();
    }
    await sleep(roll(100));
  }
  return tally;
}

/** A last speaker publishes what is left, and the outlet is read as any reader would. */
async function drain(location: string): Promise<Account['shown']> {
  const coordinator = await openCoordinator(location);
  try {
    const role = coordinator.role();
    let token = await role.acquire('last', 60_000);
    while (!token) token = await sleep(20).then(() => role.acquire('last', 60_000));
    while ((await role.publish(token)).count > 0);
    const shown: Account['shown'] = [];
    for await (const publication of role.watch({ once: true })) shown.push(publication);
    return shown;
  } finally {
    await coordinator.close();
  }
}

export async function torture(plan: Plan): Promise<Findings> {
  const scratch = new Scratch();
  let server: OwnPostgres | undefined;
  try {
    const worker = await bundleWorker(scratch.folder('worker'), plan.hasFencing);
    if (plan.backend === 'postgres') server = await ownPostgres(scratch);
    const location = server?.url ?? join(scratch.path, 'lease.db');
    const crowd = new Crowd(scratch, (name) => [process.execPath, worker, location, name, `${plan.seed}`, `${TTL_MS}`]);
    while (crowd.members.size < plan.processes) crowd.add();
    await insist(
      'the workers',
      crowd.hears(({ event }) => event === 'ready', PATIENCE_MS, plan.processes),
    );
    await deposeOnce(crowd);
    const tally = await harass(crowd, plan, server);
    if (crowd.crashes.length > 0) throw new Error(`A worker ended by itself:\n${crowd.crashes[0]}`);
    for (const member of crowd.members) member.signal('SIGCONT');
    await insist(
      'the survivors to publish',
      crowd.hears(({ event }) => event === 'published', PATIENCE_MS, 5),
    );
    await Promise.all([...crowd.members].map((member) => member.kill()));
    const shown = await drain(location);
    const account = { ...(await readHistory(location)), notes: crowd.notes, shown };
    return { tally, account, violations: check(account) };
  } finally {
    await server?.stop();
    scratch.close();
  }
}
