import { join } from 'node:path';
import type { RunResult } from '@onceover/contract';
import { BrowserPool } from '@onceover/runner';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { runFile } from './run-file.js';

const ACTS = [
  { variant: 'broken', verdict: 'FAIL', text: 'A shop that works, as long as nothing goes wrong on the network:' },
  { variant: 'repaired', verdict: 'PASS', text: 'The same case, after the shop keeps a receipt with each order:' },
];

export function handle(_: object, context: Context): Promise<{ ok: boolean; runs: RunResult[] }> {
  const browsers = new BrowserPool();
  return withHistory(async (history) => {
    const runs: RunResult[] = [];
    for (const { variant, verdict, text } of ACTS) {
      context.emit({ event: 'notice', text });
      runs.push(await runFile(join(context.examples, `checkout-${variant}.yaml`), { context, history, browsers }));
      if (runs.at(-1)!.verdict !== verdict) return { ok: false, runs };
    }
    return { ok: true, runs };
  }).finally(() => browsers.close());
}
