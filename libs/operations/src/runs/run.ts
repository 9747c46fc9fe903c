import { resolve } from 'node:path';
import { worstVerdict, type RunResult } from '@onceover/contract';
import { BrowserPool } from '@onceover/runner';
import { expandCases, isFolder } from '../cases/find.js';
import { writeJunit } from '../formats/junit.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import type { Batch, RunInput } from './declarations.js';
import { runFile } from './run-file.js';

/** Sorted, so that every machine deals the same cases to the same shard. */
function shardOf(files: string[], shard: string | undefined): string[] {
  if (!shard) return files;
  const [share = 1, shares = 1] = shard.split('/').map(Number);
  return files.toSorted().filter((_, index) => index % shares === share - 1);
}

export async function handle(input: RunInput, context: Context): Promise<RunResult | Batch> {
  const { cases, junit, shard, watch, ...only } = input;
  const findFiles = async (): Promise<string[]> => shardOf(await expandCases(cases, context.cwd), shard);
  let files = await findFiles();
  if (files.length === 0)
    context.emit({ event: 'notice', text: `Shard ${shard} is empty: there are fewer cases than shards.` });
  const isSingle = cases.length === 1 && !shard && !(await isFolder(resolve(context.cwd, cases[0]!)));
  const browsers = watch || files.length > 1 ? new BrowserPool() : undefined;

  return withHistory(async (history) => {
    const runAll = async (): Promise<RunResult | Batch> => {
      const runs: RunResult[] = [];
      for (const file of files) runs.push(await runFile(file, { context, history, browsers, only }));
      if (junit) await writeJunit(resolve(context.cwd, junit), runs);
      return isSingle ? runs[0]! : { verdict: worstVerdict(runs.map(({ verdict }) => verdict)), runs };
    };
    if (!watch) return runAll();
    const { runOnChange } = await import('./watch.js');
    const ownFiles = [history.home, ...(junit ? [resolve(context.cwd, junit)] : [])];
    return runOnChange({
      named: cases.map((path) => resolve(context.cwd, path)),
      files: () => files,
      ownFiles,
      context,
      async run() {
        // A folder may gain and lose cases. If it loses them all, the last ones are reported as missing.
        files = await findFiles().catch(() => files);
        await runAll();
      },
      prepare: () => browsers!.warm(),
    });
  }).finally(() => browsers?.close());
}
