import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { eventually, exampleText, workspace } from './cli.js';

/** The results go to a file in the watched folder, which must not count as a change. */
function watching({ start, cwd }, path) {
  const file = join(cwd, 'results.txt');
  const descriptor = openSync(file, 'w');
  const { output } = start(['run', path, '--watch', '--json', '--faults', 'after_commit'], {}, descriptor);
  closeSync(descriptor);
  const verdicts = () =>
    readFileSync(file, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).verdict);
  const rests = () => output.stderr.split('Watching').length - 1;
  async function after(edit, verdict) {
    const before = rests();
    edit();
    await eventually(() => expect([rests() > before, verdicts().at(-1)]).toEqual([true, verdict]));
  }
  return { verdicts, after };
}

it('runs again when a case is broken, mended or added', async () => {
  const space = workspace();
  const { write } = space;
  write('a.yaml', 'journey: [');
  const { after } = watching(space, '.');
  await after(() => {}, 'ERROR');
  await after(() => write('a.yaml', exampleText('checkout-api-repaired')), 'PASS');
  await after(() => write('b.yaml', exampleText('checkout-api-broken')), 'FAIL');
});

it('comes to rest when the app writes in its own folder, and wakes for an edit of its source', async () => {
  const space = workspace();
  const { write } = space;
  const app = (variant) => `
    import { writeFileSync } from 'node:fs';
    for (const name of ['pid.txt', 'upload-' + process.pid]) writeFileSync(name, String(process.pid));
    process.env.VARIANT = '${variant}';
    await import(process.argv[2]);`;
  write('app.mjs', app('broken'));
  write('a.yaml', exampleText('checkout-api-broken').replace('["node",', '["node","app.mjs",'));
  const { after, verdicts } = watching(space, 'a.yaml');
  await after(() => {}, 'FAIL');
  await sleep(2000);
  expect(verdicts().length).toBeLessThanOrEqual(2);
  await after(() => write('app.mjs', app('repaired')), 'PASS');
});
