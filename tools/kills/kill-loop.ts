import assert from 'node:assert/strict';
import { readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { VICTIMS, type Attempt, type Promised } from './victims.js';
import { Workspace } from './workspace.js';

export interface Loop {
  seed: number;
  /** How often each command is started. */
  turns: number;
  victims?: string[];
}

/** A moment in a command's life: after this many changes to its files, and this much later. */
interface Moment {
  changes: number;
  thenMs: number;
}

/**
 * Most of a command's time goes to starting Node, so moments are counted from its first change to a file.
 * With no moment it runs to its end. Gives how far it got.
 */
async function play(folders: string[], { command }: Attempt, moment?: Moment): Promise<Moment> {
  let [changes, firstAt] = [0, 0];
  const kill = (): boolean => command.child.kill('SIGKILL');
  const onChange = (): void => {
    firstAt ||= performance.now();
    if (++changes !== moment?.changes) return;
    if (moment.thenMs > 0) setTimeout(kill, moment.thenMs).unref();
    else kill();
  };
  const watchers = folders.map((folder) => watch(folder, onChange));
  const code = await command.ended;
  for (const watcher of watchers) watcher.close();
  assert.ok(code === null || code < 2, `It broke by itself: ${command.log()}`);
  return { changes, thenMs: performance.now() - firstAt };
}

function assertIntact(home: string): void {
  for (const name of readdirSync(home).filter((name) => name.endsWith('.db'))) {
    const database = new Sqlite(join(home, name));
    assert.equal(database.pragma('integrity_check', { simple: true }), 'ok', name);
    database.close();
  }
}

export async function assertNothingLeft(space: Workspace): Promise<void> {
  const left = (): string[] => [
    ...readdirSync(space.temporary),
    ...space.processes().map(({ line }) => line.slice(0, 99)),
  ];
  for (let tries = 0; tries < 300 && left().length > 0; tries++) await sleep(100);
  assert.deepEqual(left(), []);
}

/** Kills commands at seeded moments, all on one home, and throws at the first loss. Gives the kills of each. */
export async function killLoop({ seed, turns, victims = Object.keys(VICTIMS) }: Loop): Promise<Record<string, number>> {
  const space = new Workspace();
  const shares = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: 2 * turns * victims.length });
  const share = (): number => shares.pop()! / 1000;
  const kills: Record<string, number> = {};
  const promises: Promised[] = [];
  try {
    for (const name of victims) {
      const start = await VICTIMS[name]!(space);
      let whole: Moment | undefined;
      kills[name] = 0;
      for (let turn = 0; turn <= turns; turn++) {
        const moment =
          whole &&
          (share() < 0.6
            ? { changes: 1 + Math.floor(share() * whole.changes), thenMs: 0 }
            : { changes: 1, thenMs: share() * whole.thenMs });
        const attempt = await start(turn);
        const home = attempt.home ?? space.home;
        const reached = await play([home, space.temporary, space.out], attempt, moment);
        whole ??= reached;
        if (attempt.command.child.signalCode === 'SIGKILL') kills[name]++;
        const promised = await attempt.settle();
        if (promised) promises.push(promised);
        assertIntact(home);
      }
    }
    for (const promised of promises) await promised();
    await space.start(['run', 'api.yaml', '--junit', join(space.out, 'last.xml')]).ended;
    await assertNothingLeft(space);
    assert.deepEqual(
      readdirSync(space.out).filter((name) => name.endsWith('.tmp')),
      [],
    );
    return kills;
  } finally {
    await space.close();
  }
}
