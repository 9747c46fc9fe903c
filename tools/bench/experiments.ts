/** Times `experiment status` against `git status` on a large repository, and with a long history against a short one. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCaseSource, parseCase, type Evidence } from '@onceover/contract';
import { Experiments, RunHistory } from '@onceover/experiments';
import { gatherEvidence } from '@onceover/runner';
import { Ledger, type ExperimentRow } from '../../libs/experiments/src/ledger.js';
import { CLI, node, race } from './measure.js';

const FILES = 50_000;
const ROUNDS = 11;
const root = realpathSync(mkdtempSync(join(tmpdir(), 'onceover-bench-')));

const git = (cwd: string, ...args: string[]): unknown =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.test', '-c', 'gc.auto=0', ...args], {
    cwd,
  });

async function repository(name: string, files: number): Promise<string> {
  const project = join(root, name);
  for (let file = 0; file < files; file++) {
    const folder = join(project, 'packages', `package-${Math.floor(file / 50)}`);
    if (file % 50 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `module-${file}.js`), `export default ${file % 500};\n`);
  }
  // Git reads a file again for as long as it is no older than the index.
  await sleep(1100);
  git(project, 'init', '-q');
  git(project, 'add', '.');
  git(project, 'commit', '-qm', 'Start');
  return project;
}

async function example(variant: string): Promise<Evidence> {
  const { input, folder } = await loadCaseSource(`apps/examples/cases/checkout-api-${variant}.yaml`);
  return gatherEvidence(parseCase(input, { folder }));
}
const [broken, repaired] = [await example('broken'), await example('repaired')];

/** A home with one VERIFIED experiment of this many runs. Gives the CLI, bound to that home. */
async function homeWith(project: string, runs: number): Promise<(...args: string[]) => void> {
  const history = await RunHistory.open(mkdtempSync(join(root, 'home-')));
  const experiments = new Experiments(history);
  const { input } = await loadCaseSource('apps/examples/cases/checkout-api-broken.yaml');
  const { id } = await experiments.prepare({ source: { input, folder: project }, project, intent: 'One order' });
  writeFileSync(join(project, 'server.js'), 'broken');
  const { source } = (await experiments.run(id, async () => broken)).run.trial;
  for (let run = 2; run < runs; run++) {
    const ledger = new Ledger(
      history.store,
      history.store.prepare<[], ExperimentRow>('SELECT * FROM experiments').get()!,
    );
    await history.record({ ...broken, id: `run-${run}` }, (stored) => ledger.append(stored, source));
  }
  writeFileSync(join(project, 'server.js'), 'repaired');
  await experiments.run(id, async () => repaired);
  await history.close();
  return (...args) => {
    process.env.ONCEOVER_HOME = history.home;
    const output = node(CLI, ...args.map((word) => (word === 'ID' ? id : word)));
    if (args[0] === 'experiment' && !output.includes('VERIFIED')) throw new Error(output);
  };
}

try {
  const [large, small] = [await repository('large', FILES), await repository('small', 50)];
  const [onLarge, few, many] = [await homeWith(large, 10), await homeWith(small, 10), await homeWith(small, 10_000)];
  const times = await race(ROUNDS, {
    'git status, 50,000 files': () => void git(large, 'status'),
    'start-up (--version)': () => few('--version'),
    'experiment status, 50,000 files': () => onLarge('experiment', 'status', 'ID'),
    'experiment status, 10 runs': () => few('experiment', 'status', 'ID'),
    'experiment status, 10,000 runs': () => many('experiment', 'status', 'ID'),
    'experiment list, 10 runs': () => few('experiment', 'list'),
    'experiment list, 10,000 runs': () => many('experiment', 'list'),
    'list, 10 runs': () => few('list', small),
    'list, 10,000 runs': () => many('list', small),
  });
  for (const [name, ms] of Object.entries(times)) console.log(`${name.padEnd(34)}${String(ms).padStart(5)} ms`);
} finally {
  rmSync(root, { recursive: true, force: true });
}
