// Times whole processes of Onceover beside a plain Playwright script, on the same browser and app.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { findBrowser, type RunResult } from '@onceover/runner';
import { CLI, node, race } from './measure.js';

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const BOUNDARIES = ['before_delivery', 'after_commit', 'restart_after_commit'];
const THREE = ['--faults', BOUNDARIES.join()];
const VERDICTS = 'PASS,FAIL,FAIL';
const PEAK_MEMORY = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

const folder = mkdtempSync(join(tmpdir(), 'onceover-bench-'));
process.env.ONCEOVER_HOME = join(folder, 'home');
mkdirSync(join(folder, 'cases'));

function writeCase(example: string, rows = 0): string {
  const file = join(folder, 'cases', `${example}-${rows}.yaml`);
  const setup = rows ? `\n  setup: [[node, '${resolve('tools/bench/seed.js')}', ${rows}]]` : '';
  const text = readFileSync(`apps/examples/cases/${example}-broken.yaml`, 'utf8');
  writeFileSync(
    file,
    text.replace(/start: .*/, `start: [node, '${resolve('apps/examples/dist/checkout.js')}']${setup}`),
  );
  return file;
}

function check(json: string): void {
  const { scenarios } = JSON.parse(json) as RunResult;
  assert.equal(
    scenarios
      .slice(0, 3)
      .map(({ verdict }) => verdict)
      .join(),
    VERDICTS,
  );
}

const run =
  (file: string, faults = THREE) =>
  (): void =>
    check(node(CLI, 'run', file, '--json', ...faults));
const peakMegabytes = (file: string): number =>
  Math.round(
    Number(
      node('--import', PEAK_MEMORY, CLI, 'run', file, '--json', ...THREE)
        .trim()
        .split('\n')
        .at(-1),
    ) / 1024,
  );

function baseline(): void {
  const verdicts = BOUNDARIES.map((boundary) =>
    node('tools/bench/baseline-boundary.js', boundary, 'broken', findBrowser()).trim(),
  );
  assert.equal(verdicts.join(), VERDICTS);
}

const [browser, http] = [writeCase('checkout'), writeCase('checkout-api')];
const [largeBrowser, largeHttp, hugeBrowser] = [
  writeCase('checkout', 1e5),
  writeCase('checkout-api', 1e5),
  writeCase('checkout', 1e6),
];
const tenWrites = join(folder, 'cases', 'ten-writes.yaml');
const repeated = (step: string): string =>
  Array.from({ length: 10 }, (_, n) => step.replace('{intent}', `{intent}-${n}`)).join('');
writeFileSync(tenWrites, readFileSync(http, 'utf8').replace(/ {2}- request.*\n/, repeated));
const watcher = spawn(process.execPath, [CLI, 'run', browser, '--json', '--watch', ...THREE]);
const [results, notices] = [watcher.stdout, watcher.stderr].map((input) => createInterface({ input }));

/** From saving the case to reading the result. */
async function rerun(): Promise<number> {
  const began = performance.now();
  appendFileSync(browser, '# saved\n');
  const [line] = (await once(results!, 'line')) as [string];
  const elapsed = performance.now() - began;
  check(line);
  await once(notices!, 'line');
  return elapsed;
}

try {
  await once(notices!, 'line');
  const ms = await race(ROUNDS, {
    baseline,
    'cold run': run(browser),
    'rerun under --watch': rerun,
    'HTTP journey': run(http),
    'all nine faults': run(browser, []),
    'HTTP, nine faults, 1 write': run(http, []),
    'HTTP, nine faults, 10 writes': run(tenWrites, []),
    'browser, 100,000 rows': run(largeBrowser),
    'HTTP, 100,000 rows': run(largeHttp),
    'browser, 1,000,000 rows': run(hugeBrowser),
  });
  console.table(
    Object.entries(ms).map(([what, time]) => ({
      what,
      ms: time,
      'times the baseline': (ms.baseline / time).toFixed(2),
    })),
  );
  console.table(await race(21, { 'bare Node': () => node('-e', '0'), '--help': () => node(CLI, '--help') }));
  console.table({
    'peak MB, 100,000 rows': peakMegabytes(largeBrowser),
    'peak MB, 1,000,000 rows': peakMegabytes(hugeBrowser),
  });
} finally {
  watcher.kill();
  await once(watcher, 'exit');
  rmSync(folder, { recursive: true });
}
