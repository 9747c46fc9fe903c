import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Progress } from '@onceover/runner';
import * as v from 'valibot';
import { homeFolder } from '../home.js';
import type { Context } from '../operation.js';
import { LiveRunSchema, type LiveRun } from './live-shape.js';

const HEARTBEAT_MS = 2000;
/** A file that has not been written for this long belongs to a process that was killed. */
const ABANDONED_MS = 10_000;

type Cell = LiveRun['cells'][number];

const liveFolder = (): string => join(homeFolder(), 'live');
const keyOf = ({ fault, write, point }: Cell): string => JSON.stringify([fault, write.number, point]);

function cellsAfter(cells: Cell[], progress: Progress): Cell[] {
  if (progress.event === 'learning') return [];
  const byKey = new Map(cells.map((cell) => [keyOf(cell), cell]));
  if (progress.event === 'planned') {
    for (const cell of progress.scenarios) if (!byKey.has(keyOf(cell))) byKey.set(keyOf(cell), cell);
  } else {
    const { fault, write, point, verdict, findings, reason } = progress.result;
    byKey.set(keyOf(progress.result), { fault, write, point, verdict, gist: findings[0]?.message ?? reason });
  }
  return [...byKey.values()];
}

function unlessUnwritable(work: () => void): void {
  try {
    work();
  } catch {
    // Nobody can watch, but the run goes on. Storing it reports what is wrong with the folder.
  }
}

/** Lets any process watch a run's progress until `work`, which also stores the run, has ended. */
export async function withLiveRun<Result>(
  { emit, experiment }: Pick<Context, 'emit'> & { experiment?: string },
  work: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  const id = randomUUID();
  const startedAt = new Date().toISOString();
  const file = join(liveFolder(), `${id}.json`);
  let live: LiveRun | undefined;
  const save = (): void =>
    unlessUnwritable(() => {
      if (!live) return;
      mkdirSync(liveFolder(), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.new`, JSON.stringify(live), { mode: 0o600 });
      renameSync(`${file}.new`, file);
    });
  // Reading removes what killed runs left, and a home may never see a dashboard.
  void liveRuns();
  const heartbeat = setInterval(save, HEARTBEAT_MS).unref();
  try {
    return await work((progress) => {
      emit(progress);
      const cells = cellsAfter(live?.cells ?? [], progress);
      live = { version: 1, id, name: progress.name, startedAt, experiment, cells };
      save();
    });
  } finally {
    clearInterval(heartbeat);
    unlessUnwritable(() => rmSync(file, { force: true }));
  }
}

async function readLive(file: string): Promise<LiveRun | undefined> {
  if (Date.now() - (await stat(file)).mtimeMs > ABANDONED_MS) return void (await rm(file));
  return file.endsWith('.json') ? v.parse(LiveRunSchema, JSON.parse(await readFile(file, 'utf8'))) : undefined;
}

/** The runs under way in every process of this home, newest first. One may end while it is being read. */
export async function liveRuns(): Promise<LiveRun[]> {
  const names = await readdir(liveFolder()).catch(() => []);
  const runs = await Promise.all(names.map((name) => readLive(join(liveFolder(), name)).catch(() => undefined)));
  return runs.filter((run) => run !== undefined).sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}
