import type { RunResult } from '@onceover/contract';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { withLiveRun } from '../runs/live.js';
import type { State } from './declarations.js';
import { withExperiments } from './open.js';
import { planOf } from './prepare.js';

export const handle = (
  input: { id: string; approve?: string },
  context: Context,
): Promise<State & { result?: RunResult }> =>
  withExperiments(async (experiments) => {
    const unavailable = await experiments.unavailable(input.id);
    if (unavailable) return unavailable;
    // A whole id is a digest of the case, so what runs under it is what the plan showed.
    const { id } = await experiments.frozen(input.id);
    await requireApproval(await planOf(experiments, id), input.approve, context);
    const { signal, emit, browsers } = context;
    const { gatherEvidence } = await import('@onceover/runner');
    const { run, ...state } = await withLiveRun({ emit, experiment: id }, (onProgress) =>
      experiments.run(id, (testCase) => gatherEvidence(testCase, { signal, browsers, onProgress }), context.session),
    );
    emit({ event: 'result', result: run.result });
    return { ...state, result: run.result };
  });
