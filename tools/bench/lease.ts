// npm run bench -- lease [takeover] [latency] [throughput] [idle] [scale] [--postgres]
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { openCoordinator, type Role } from '@onceover/lease';
import { LogTail, ProcessGroup, Scratch } from '@onceover/runner';
import Sqlite from 'better-sqlite3';
import { ownPostgres } from '../torture/postgres.js';
import { CLI } from './measure.js';

const TEXT = 'The second order was refunded, and the receipt table now has a unique key. '.repeat(2);
const scratch = new Scratch();
const server = process.argv.includes('--postgres') ? await ownPostgres(scratch) : undefined;
const newFile = (): string => join(scratch.folder('bench'), 'bench.db');

const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;
const median = (values: number[]): number => quantile(values, 0.5);
const spread = (times: number[]): string =>
  `${median(times).toFixed(1)} ms (90th percentile ${quantile(times, 0.9).toFixed(1)}, n=${times.length})`;

async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A process that prints a JSON line for each event. */
class Child {
  readonly #events = new EventEmitter().on('error', () => {});
  readonly group: ProcessGroup;

  constructor(args: string[]) {
    const launch = { argv: [process.execPath, ...args], cwd: scratch.path, env: {}, log: new LogTail() };
    this.group = new ProcessGroup(scratch, launch);
    createInterface(this.group.child.stdout!).on('line', (line) => this.#events.emit(JSON.parse(line).event));
  }

  async next(event: string): Promise<Child> {
    await once(this.#events, event, { signal: AbortSignal.timeout(30_000) });
    return this;
  }
}

interface Contender {
  start(part: 'run' | 'watch'): Child;
  report(): unknown;
  close(): unknown;
}

async function onceover(): Promise<Contender> {
  const location = server?.url ?? newFile();
  const coordinator = await openCoordinator(location);
  const role = `role ${randomInt(1e9)}`;
  let reports = 0;
  const flags = { run: ['--name', 'bench'], watch: [] };
  return {
    start: (part) =>
      new Child([resolve(CLI), 'lease', part, '--db', location, '--role', role, '--json', ...flags[part]]),
    report: () => coordinator.role(role).report({ id: `${++reports}`, source: 'bench', task: 'bench', text: TEXT }),
    close: () => coordinator.close(),
  };
}

function durable(file: string): Sqlite.Database {
  return new Sqlite(file).exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
}

function baseline(): Contender {
  const db = durable(newFile()).exec(`CREATE TABLE lease AS SELECT 0 AS owner, 0 AS expires;
    CREATE TABLE events (seq INTEGER PRIMARY KEY, text, published DEFAULT 0)`);
  return {
    start: (part) => new Child([resolve('tools/bench/lease-baseline.js'), db.name, part]),
    report: () => db.prepare('INSERT INTO events (text) VALUES (?)').run(TEXT),
    close: () => db.close(),
  };
}

type Timing = (contender: Contender, rounds: number, mostPauseMs: number) => Promise<number[]>;

const takeovers: Timing = async ({ start }, rounds, mostPauseMs) => {
  const times: number[] = [];
  let speaker = await start('run').next('acquired');
  while (times.length < rounds) {
    const standby = await start('run').next('standby');
    await sleep(200 + randomInt(mostPauseMs * 2));
    times.push(await timed(() => (speaker.group.child.kill('SIGKILL'), standby.next('acquired'))));
    speaker = standby;
  }
  await speaker.group.kill();
  return times;
};

const latencies: Timing = async ({ start, report }, rounds, mostPauseMs) => {
  const times: number[] = [];
  const [watcher, speaker] = [start('watch'), await start('run').next('acquired')];
  while (times.length <= rounds) {
    times.push(await timed(() => Promise.all([watcher.next('publication'), report()])));
    await sleep(10 + randomInt(mostPauseMs));
  }
  await Promise.all([watcher.group.kill(), speaker.group.kill()]);
  // The first includes the watcher's start.
  return times.slice(1);
};

/** The pauses put each round at a random point of a contender's cycle. */
async function beside(title: string, timing: Timing, rounds: number): Promise<void> {
  const [ours, theirs] = [await onceover(), baseline()];
  const [fast, slow] = [await timing(ours, rounds, 50), await timing(theirs, 7, 1000)];
  await Promise.all([ours.close(), theirs.close()]);
  console.log(`${title}: ${spread(fast)}; baseline ${spread(slow)}; ${(median(slow) / median(fast)).toFixed(0)}x`);
}

/** A record of waiting events, written straight into the tables: 8 in 10 are updates, then a question and its answer. */
async function filled(events: number): Promise<{ role: Role; close(): Promise<void> }> {
  const file = newFile();
  const coordinator = await openCoordinator(file);
  const role = coordinator.role();
  await role.acquire('bench', 50);
  const db = new Sqlite(file).exec('PRAGMA cache_size = -200000');
  db.prepare(
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
     INSERT INTO lease_events (role, seq, silent, kind, id, source, task, conversation, digest, question, created_at, options, text)
     SELECT 'speaker', n, 0, CASE n % 10 WHEN 9 THEN 'question' WHEN 0 THEN 'answer' ELSE 'update' END, 'id ' || n, 'bench',
       'task ' || ((n - 1) / 10 % 4), '', hex(randomblob(16)), CASE n % 10 WHEN 9 THEN n WHEN 0 THEN n - 1 END,
       strftime('%FT%H:%M:%fZ'), '[]', ? FROM numbers`,
  ).run(events, TEXT);
  db.prepare('UPDATE lease_roles SET events = ?, answers = ?, expires = 0').run(events, events / 10);
  db.close();
  return { role, close: () => coordinator.close() };
}

async function throughput(): Promise<void> {
  for (const group of [1, 10, 100, 1000]) {
    const rounds = group < 1000 ? 500 : 100;
    const { role, close } = await filled(group * rounds);
    const token = (await role.acquire('bench', 60_000))!;
    const raw = durable(newFile()).exec('CREATE TABLE outlet (seq INTEGER PRIMARY KEY, id, epoch, text)');
    const insert = raw.prepare('INSERT INTO outlet (id, epoch, text) VALUES (?, 1, ?)');
    const insertGroup = raw.transaction(() => {
      for (let row = 0; row < group; row++) insert.run(`id ${row}`, TEXT);
    });
    let [oursMs, rawMs] = [0, 0];
    for (let round = 0; round < rounds; round++) {
      oursMs += await timed(() => role.publish(token, group));
      rawMs += await timed(() => insertGroup.immediate());
    }
    const { publications } = (await role.status()).counts;
    const [ours, theirs] = [(publications / oursMs) * 1000, ((group * rounds) / rawMs) * 1000];
    console.log(
      `Groups of ${group}: ${ours.toFixed(0)} a second; raw inserts ${theirs.toFixed(0)}; ${(ours / theirs).toFixed(2)} of raw`,
    );
    raw.close();
    await close();
  }
}

/** Reads Linux's /proc. */
async function idle(): Promise<void> {
  const { start, close } = await onceover();
  const children = [await start('run').next('acquired'), await start('run').next('standby')];
  const ticksPerSecond = Number(execFileSync('getconf', ['CLK_TCK']));
  const cpuSeconds = ({ group }: Child): number => {
    const fields = readFileSync(`/proc/${group.child.pid}/stat`, 'utf8').split(' ');
    return (Number(fields[13]) + Number(fields[14])) / ticksPerSecond;
  };
  await sleep(1000);
  const before = children.map(cpuSeconds);
  const seconds = (await timed(() => sleep(15_000))) / 1000;
  const [speaker, standby] = children.map((child, at) =>
    (((cpuSeconds(child) - before[at]!) / seconds) * 100).toFixed(2),
  );
  console.log(`Idle, of one core: standby ${standby}%, speaker ${speaker}%`);
  await Promise.all([...children.map(({ group }) => group.kill()), close()]);
}

async function scale(): Promise<void> {
  const records = [await filled(1000), await filled(1_000_000)];
  for (const { role } of records) {
    const token = (await role.acquire('bench', 60_000))!;
    for (let id = 0; id < 80; id++)
      await role.report({ id: `${id}`, source: 'asker', task: `task ${id % 4}`, kind: 'question', text: `${id}?` });
    while ((await role.publish(token, 10_000)).count > 0);
  }
  const reads = {
    status: (role: Role) => role.status(),
    context: (role: Role) => role.context(),
    'context of a task': (role: Role) => role.context({ task: 'task 1' }),
  };
  for (const [name, read] of Object.entries(reads)) {
    const times: number[][] = [[], []];
    for (let round = 0; round < 300; round++)
      for (const [at, { role }] of records.entries()) times[at]!.push(await timed(() => read(role)));
    const [small, large] = times.map((list) => median(list).toFixed(2));
    console.log(`${name}: ${small} ms at a thousand events, ${large} ms at a million`);
  }
  await Promise.all(records.map(({ close }) => close()));
}

const PARTS = {
  takeover: () => beside('SIGKILL to successor', takeovers, 21),
  latency: () => beside('Report to watcher', latencies, 200),
  idle,
  ...(!server && { throughput, scale }),
};
try {
  const named = Object.entries(PARTS).filter(([name]) => process.argv.includes(name));
  for (const [, part] of named.length > 0 ? named : Object.entries(PARTS)) await part();
  console.log(`Load average: ${loadavg()[0]!.toFixed(1)}`);
} finally {
  await server?.stop();
  scratch.close();
}
