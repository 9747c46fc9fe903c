// The commands that get killed, and what must hold after each.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { harOf, unpackSample } from './samples.js';
import type { Command, Workspace } from './workspace.js';

/** Throws unless something that was acknowledged is still there. */
export type Promised = () => Promise<unknown>;

export interface Attempt {
  command: Command;
  home?: string;
  /** Called once the command has ended. Checks what it left, and gives what must hold from now on. */
  settle(): Promise<Promised | void>;
}

/** Prepares once, and gives a function that starts one attempt. */
export type Victim = (space: Workspace) => Promise<(turn: number) => Attempt | Promise<Attempt>>;

const prepare = (space: Workspace) =>
  space.call('experiment.prepare', { case: 'api.yaml', intent: 'One order for one click' });

/** For a command that answers with one line. `check` is for that line, if it came. */
const answering = <Line>(command: Command, check: (line: Line) => Promise<unknown>): Attempt => ({
  command,
  async settle() {
    const [line] = command.printed<Line>();
    return line && (() => check(line));
  },
});

const running =
  (file: string): Victim =>
  async (space) =>
  () =>
    answering<{ id: string; verdict: string }>(space.start(['run', file]), async ({ id, verdict }) =>
      assert.equal((await space.call('report', { id, evidence: true })).verdict, verdict),
    );

/** Over a good file, an export leaves that file or the whole new one. The two differ only in a last line. */
const exporting =
  (name: string, argsFor: (space: Workspace, file: string) => Promise<string[]>): Victim =>
  async (space) => {
    const file = join(space.out, name);
    const args = await argsFor(space, file);
    const first = space.start(args);
    assert.ok(Number(await first.ended) < 2, first.log());
    const whole = readFileSync(file, 'utf8');
    return () => {
      writeFileSync(file, `${whole}\n`);
      const command = space.start(args);
      const allowed = () => (command.printed().length > 0 ? [whole] : [whole, `${whole}\n`]);
      return {
        command,
        settle: async () => assert.ok(allowed().includes(readFileSync(file, 'utf8')), `${name} is cut`),
      };
    };
  };

const storedRun = async (space: Workspace): Promise<string> =>
  ((await space.call('run', { cases: ['api.yaml'] })) as { id: string }).id;

const recording: Victim = async (space) => async () => {
  const upstream = createServer((_, reply) => reply.setHeader('Content-Type', 'application/json').end('{"id":1}'));
  await once(upstream.listen(0, '127.0.0.1').unref(), 'listening');
  const target = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
  const command = space.start(['proxy', 'start', '--target', target]);
  const isAlive = (): boolean => command.child.exitCode === null && command.child.signalCode === null;
  // An exchange is acknowledged once a command has shown it.
  const shown: string[] = [];
  const traffic = (async () => {
    while (isAlive() && shown.length < 20) {
      const url = command.printed<{ url?: string }>()[0]?.url;
      const send = () => fetch(`${url}/orders`, { method: 'POST', body: 'tea' }).then((reply) => reply.text());
      await (url ? Promise.allSettled([send(), send(), send(), send()]) : sleep(20));
      if (!url) continue;
      const { traces } = await space.call('traces.list', { upstream: target, limit: 4 });
      shown.push(...traces.map(({ id }) => id));
    }
    command.child.kill();
  })();
  return {
    command,
    async settle() {
      await traffic.finally(() => upstream.close().closeAllConnections());
      assert.deepEqual((await space.call('proxy.status')).proxies, []);
      return async () => {
        for (const id of shown) await space.call('traces.show', { id });
      };
    },
  };
};

const IMPORTED = 200;

const importing: Victim = async (space) => (turn) => {
  const [file, path] = [join(space.root, 'in.har'), `turn=${turn}.`];
  writeFileSync(file, harOf(path, IMPORTED));
  const command = space.start(['traces', 'import', file]);
  const count = async (): Promise<number> => (await space.call('traces.list', { path })).total;
  return {
    command,
    async settle() {
      const stored = await count();
      assert.ok(stored === IMPORTED || (stored === 0 && command.printed().length === 0), `${stored} were imported`);
      return async () => assert.equal(await count(), stored);
    },
  };
};

/** Kills the first command on a home: one that holds a sample of an old format, or else nothing. */
const opening =
  (args: string[], read: (space: Workspace, home: string) => Promise<unknown>, sample?: string): Victim =>
  async (space) => {
    const home = join(space.out, 'home');
    const reset = (): void => {
      for (const name of readdirSync(home)) rmSync(join(home, name), { recursive: true });
      if (sample) unpackSample(sample, home);
    };
    unpackSample('runs-1', home);
    reset();
    const expected = await read(space, home);
    return () => {
      reset();
      const settle = async () => assert.deepEqual(await read(space, home), expected);
      return { command: space.start(args, home), home, settle };
    };
  };

const runsIn = async (space: Workspace, home: string) => (await space.call('list', {}, home)).runs;
const tracesIn = (space: Workspace, home: string) => space.call('traces.list', {}, home);
const questionsIn = (space: Workspace, home: string) => space.call('lease.context', {}, home);

export const VICTIMS: Record<string, Victim> = {
  run: running('api.yaml'),
  'run in a browser': running('page.yaml'),
  async 'experiment run'(space) {
    const { id, plan } = await prepare(space);
    return () => {
      const command = space.start(['experiment', 'run', id, '--approve', plan.digest]);
      const attempt = answering<{ result: { id: string } }>(command, ({ result }) =>
        space.call('report', { id: result.id }),
      );
      return {
        command,
        async settle() {
          assert.match((await space.call('experiment.status', { id })).status, /^(PREPARED|REPRODUCED)$/);
          return attempt.settle();
        },
      };
    };
  },
  'proxy start': recording,
  'traces import': importing,
  'chaos add': async (space) => (turn) =>
    answering(space.start(['chaos', 'add', 'status', '--route', `/turn/${turn}`, '--expires', '1d']), async () =>
      assert.ok(JSON.stringify(await space.call('chaos.list')).includes(`"/turn/${turn}"`)),
    ),
  'lease report': async (space) => (turn) =>
    answering(
      space.start([
        'lease',
        'report',
        'Ship?',
        '--source',
        'a',
        '--kind',
        'question',
        '--task',
        `${turn}`,
        '--id',
        `${turn}`,
      ]),
      async () => {
        assert.equal((await space.call('lease.context', { task: `${turn}` })).pending.length, 1);
        assert.equal((await space.call('lease.audit')).tamperedAt, null);
      },
    ),
  'export a bundle': exporting('bundle.json', async (space, file) => {
    return ['experiment', 'export', (await prepare(space)).id, '--out', file];
  }),
  'export HTML': exporting('run.html', async (space, file) => ['report', await storedRun(space), '--html', file]),
  'export JUnit': exporting('run.xml', async (space, file) => ['report', await storedRun(space), '--junit', file]),
  'record a case': exporting('case.json', async (space, file) => {
    const har = join(space.root, 'one.har');
    writeFileSync(har, harOf('one', 1));
    return ['record', file, '--har', har, '--force', '--start', 'node app.js', '--sqlite', '{data}/app.db'];
  }),
  'migrate runs.db': opening(['list'], runsIn, 'runs-1'),
  'migrate traces.db': opening(['traces', 'list'], tracesIn, 'traces-1'),
  'create runs.db': opening(['list'], runsIn),
  'create traces.db': opening(['traces', 'list'], tracesIn),
  'create lease.db': opening(['lease', 'status'], questionsIn),
};
