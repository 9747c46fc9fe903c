import { spawnSync } from 'node:child_process';

// A set NODE_EXTRA_CA_CERTS adds 50 ms to every start of Node, and the baseline starts more of them than we do.
delete process.env.NODE_EXTRA_CA_CERTS;

export const CLI = 'apps/cli/bin/onceover.js';

export function node(...args: string[]): string {
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(`node ${args.join(' ')} exited with ${status}\n${stdout}${stderr}`);
  return stdout;
}

/** Takes turns between the contenders, so that a busy moment hits them all. Gives each one's median in ms. */
export async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(contenders).map(([name, run]) => ({
    name,
    run,
    times: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { run, times } of entries) {
      const began = performance.now();
      const own = await run();
      // The first round warms the file cache. A contender that gives a number has timed itself.
      if (round > 0) times.push(typeof own === 'number' ? own : performance.now() - began);
    }
  }
  const medians = entries.map(({ name, times }) => [name, Math.round(times.sort((a, b) => a - b)[times.length >> 1]!)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}
