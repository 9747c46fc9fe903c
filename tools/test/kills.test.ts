import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { assertNothingLeft, killLoop } from '../kills/kill-loop.js';
import { harOf, unpackSample } from '../kills/samples.js';
import { Workspace } from '../kills/workspace.js';

const PATIENT = { timeout: 600_000 };

function workspace() {
  const space = new Workspace();
  onTestFinished(() => space.close());
  return space;
}

it('loses nothing and leaves nothing when it is killed at seeded moments', PATIENT, async () => {
  const victims = ['experiment run', 'proxy start', 'traces import', 'export a bundle', 'migrate traces.db'];
  const kills = await killLoop({ seed: 1, turns: 2, victims });
  expect(Object.values(kills).some((count) => count > 0)).toBe(true);
});

it.runIf(process.platform === 'linux')(
  'clears up after a run that was killed with its janitor, and spares a live one',
  PATIENT,
  async () => {
    const space = workspace();
    const text = readFileSync(join(space.cwd, 'api.yaml'), 'utf8');
    writeFileSync(join(space.cwd, 'slow.yaml'), text.replace('journey:', 'journey:\n  - pause: 9m'));
    const apps = (folder) =>
      space.processes().filter(({ line }) => line.includes(folder) && line.includes('checkout.js'));
    async function startSlowRun() {
      const known = readdirSync(space.temporary);
      const command = space.start(['run', 'slow.yaml']);
      const folder = () => readdirSync(space.temporary).find((name) => !known.includes(name)) ?? '\0';
      await vi.waitFor(() => expect(apps(folder())).not.toEqual([]), { timeout: 120_000, interval: 200 });
      return { ...command, folder: folder() };
    }
    const [live, killed] = [await startSlowRun(), await startSlowRun()];
    const janitor = space
      .processes()
      .find(({ line }) => line.includes('onceover-janitor') && line.includes(killed.folder));
    for (const { pid } of [janitor, killed.child]) process.kill(pid, 'SIGKILL');
    await killed.ended;
    expect(apps(killed.folder)).not.toEqual([]);

    expect(await space.start(['run', 'api.yaml']).ended).toBe(1);
    const left = () => [readdirSync(space.temporary), apps(killed.folder).length, apps(live.folder).length > 0];
    await vi.waitFor(() => expect(left()).toEqual([[live.folder], 0, true]), { timeout: 60_000, interval: 200 });
    live.child.kill('SIGKILL');
    await assertNothingLeft(space);
  },
);

it('lets commands share a home while they create and migrate its stores', PATIENT, async () => {
  const space = workspace();
  for (const sample of ['runs-1', 'traces-1']) unpackSample(sample, space.home);
  const commands = ['a', 'b'].flatMap((name) => {
    writeFileSync(join(space.out, name), harOf(name, 50));
    return [
      ['run', 'api.yaml', '--junit', join(space.out, 'both.xml')],
      ['traces', 'import', join(space.out, name)],
      ['chaos', 'add', 'hang', '--route', `/${name}`],
      ['lease', 'report', name, '--source', name, '--task', name, '--id', name],
    ].map((args) => space.start(args));
  });
  for (const command of commands) expect(await command.ended, command.log()).toBeLessThan(2);
  expect((await space.call('list')).runs).toHaveLength(3);
  expect((await space.call('traces.list')).total).toBe(104);
  expect((await space.call('chaos.list')).rules).toHaveLength(3);
  expect((await space.call('lease.context')).updates).toHaveLength(2);
  expect(readFileSync(join(space.out, 'both.xml'), 'utf8').match(/<\/testsuites>/g)).toHaveLength(1);
});
