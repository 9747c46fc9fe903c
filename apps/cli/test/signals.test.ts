import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { eventually, exampleText, FAULTS, workspace } from './cli.js';

/** Lists the living processes of each group that was ever seen with `folder` in its arguments or environment. */
function tracker(folder) {
  const groups = new Set();
  const args = [process.platform === 'darwin' ? '-axwwE' : 'axwwe', '-o', 'pid=,pgid=,stat=,command='];
  return () => {
    const rows = execFileSync('ps', args, { encoding: 'utf8', maxBuffer: 2 ** 28 })
      .trim()
      .split('\n')
      .map((line) => {
        const [pid, group, state] = line.trim().split(/ +/, 3);
        if (pid === group && line.includes(folder)) groups.add(group);
        return { group, state, line };
      });
    return rows.filter(({ group, state }) => groups.has(group) && !state.startsWith('Z')).map(({ line }) => line);
  };
}

it.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGKILL', null],
])('leaves no app, browser or folder after %s in a browser run', async (signal, code) => {
  const { start, write, temporary } = workspace();
  write('a.yaml', exampleText('checkout-broken').replace('  - click:', '  - pause: 5m\n  - click:'));
  const { child, ended } = start(['run', 'a.yaml', ...FAULTS]);
  const processes = tracker(temporary);
  const anyRuns = (mark) => processes().some((line) => line.includes(mark));
  await eventually(() => expect([anyRuns('checkout.js'), anyRuns('--type=renderer')]).toEqual([true, true]));

  child.kill(signal);
  expect((await ended).code).toBe(code);
  await eventually(() => expect([processes().length, readdirSync(temporary)]).toEqual([0, []]));
});
