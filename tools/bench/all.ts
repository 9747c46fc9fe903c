// npm run bench [SUITE [ITS OPTIONS]]. With no suite, all of them in turn: every figure in docs/performance.md.
import { spawnSync } from 'node:child_process';
import { cpus, loadavg } from 'node:os';

const script = (path: string): string[] => [process.execPath, ...process.execArgv, `tools/bench/${path}`];

const SUITES: Record<string, string[]> = {
  runs: script('recovery.ts'),
  sqlite: script('observe-sqlite.ts'),
  servers: script('observe-servers.ts'),
  experiments: script('experiments.ts'),
  operations: script('operations/main.ts'),
  proxy: script('recorder.ts'),
  traces: script('recorder-scale.ts'),
  lease: script('lease.ts'),
  transcripts: script('transcript.ts'),
  hermes: ['python3', 'tools/bench/hermes.py'],
  dashboard: script('dashboard.ts'),
};

const [wanted, ...options] = process.argv.slice(2);
if (wanted && !Object.hasOwn(SUITES, wanted)) {
  console.error(`There is no suite "${wanted}". Use one of: ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
const failed = (wanted ? [wanted] : Object.keys(SUITES)).filter((name) => {
  console.log(`\n## ${name} (load average ${loadavg()[0]!.toFixed(1)})`);
  const [program, ...args] = SUITES[name]!;
  return spawnSync(program!, [...args, ...options], { stdio: 'inherit' }).status !== 0;
});
if (failed.length > 0) console.error(`\nThese suites did not finish: ${failed.join(', ')}.`);
process.exitCode = failed.length > 0 ? 1 : 0;
