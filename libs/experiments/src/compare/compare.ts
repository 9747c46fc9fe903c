import { parseCase, type CaseSource, type ExperimentStatus, type RunResult } from '@onceover/contract';
import type { JudgedRun } from '@onceover/scorer';
import type { Gather } from '../experiments.js';
import type { RunHistory } from '../run-history.js';
import type { Target } from './targets.js';

export interface Comparison {
  status: ExperimentStatus;
  reason: string;
  broken: RunResult;
  repaired: RunResult;
}

export interface Comparing {
  history: RunHistory;
  gather: Gather;
  onStart?(side: 'broken' | 'repaired', target: Target): void;
  onResult?(result: RunResult): void;
}

/** Holds two targets to one case, by the rules of an experiment. */
export async function compareTargets(broken: Target, repaired: Target, comparing: Comparing): Promise<Comparison> {
  const { isReproduction, standingOf } = await import('@onceover/scorer');
  const { history, gather, onStart, onResult } = comparing;
  const run = async ({ input, folder }: CaseSource): Promise<JudgedRun> => {
    const evidence = await gather(parseCase(input, { folder }));
    return { evidence, result: await history.record(evidence) };
  };
  const sources = [await broken.open(), await repaired.open()] as const;
  onStart?.('broken', broken);
  const first = await run(sources[0]);
  onResult?.(first.result);
  onStart?.('repaired', repaired);
  const failure = isReproduction(first.result) ? first : undefined;
  const { result, ...standing } = standingOf(await run(sources[1]), {
    failure,
    failedOnSameSource: broken.label === repaired.label,
  });
  onResult?.(result);
  const sides = { broken: first.result, repaired: result };
  if (failure) return { ...standing, ...sides };
  if (first.result.verdict !== 'PASS') {
    const { status, reason } = standingOf(first, { failedOnSameSource: false });
    return { status, reason: `On the broken target: ${reason}`, ...sides };
  }
  if (result.verdict !== 'PASS')
    return { ...standing, reason: `Only the repaired target fails. ${standing.reason}`, ...sides };
  return { ...standing, reason: 'Both targets pass, so the case shows no repair.', ...sides };
}
