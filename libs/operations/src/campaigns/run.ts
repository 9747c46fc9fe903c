import { resolve } from 'node:path';
import { digest, OnceoverError, parseCase, type RunResult } from '@onceover/contract';
import { withRunLock } from '@onceover/experiments';
import { BrowserPool, gatherEvidence } from '@onceover/runner';
import { writeJunit } from '../formats/junit.js';
import { homeFolder, withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { withLiveRun } from '../runs/live.js';
import type { Choice, Summary } from './declarations.js';
import { freeze, type FrozenCampaign } from './freeze.js';
import { summarise } from './summary.js';

function play({ cases }: FrozenCampaign, { signal, emit, ...context }: Context): Promise<Map<string, RunResult[]>> {
  const browsers = context.browsers ?? new BrowserPool();
  return withHistory(async (history) => {
    const runsByCase = new Map<string, RunResult[]>();
    for (const { id, file, repetitions, source } of cases) {
      const runs: RunResult[] = [];
      runsByCase.set(id, runs);
      while (runs.length < repetitions) {
        const testCase = { ...parseCase(source.input, source), name: id, file };
        const result = await withLiveRun({ emit }, async (onProgress) =>
          history.record(await gatherEvidence(testCase, { signal, browsers, onProgress })),
        );
        emit({ event: 'result', result });
        runs.push(result);
      }
    }
    return runsByCase;
  }).finally(() => context.browsers ?? browsers.close());
}

/** Two campaigns on one running app would reset each other's data, and both would report faults that it lacks. */
function alone<Result>([url, ...others]: string[], work: () => Promise<Result>): Promise<Result> {
  if (url === undefined) return work();
  const busy = new OnceoverError('busy', `Another campaign is using ${url}. Wait for it to end, or stop it.`);
  return withRunLock(homeFolder(), `app-${digest(url).slice(0, 16)}`, () => alone(others, work), busy);
}

export async function handle({ junit, ...choice }: Choice & { junit?: string }, context: Context): Promise<Summary> {
  const campaign = await freeze(choice, context.cwd);
  if (context.caller !== 'person') await requireApproval(campaign.plan, undefined, context);
  const urls = campaign.cases.flatMap(({ source }) => parseCase(source.input).app.url ?? []);
  const hosts = new Set(urls.map((url) => new URL(url).host.replace(/^localhost\b/, '127.0.0.1')));
  const runsByCase = await alone([...hosts].sort(), () => play(campaign, context));
  if (junit) await writeJunit(resolve(context.cwd, junit), [...runsByCase.values()].flat());
  return summarise(campaign.id, runsByCase);
}
