import { parseCase, type FaultChoice, type RunResult } from '@onceover/contract';
import { sourceAtUrl } from '@onceover/experiments';
import { gatherEvidence } from '@onceover/runner';
import { fileOf, readCase } from '../cases/read.js';
import type { GivenCase } from '../fields.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { planFor } from '../plans/plan.js';
import { withLiveRun } from './live.js';

/** A run that a model or a page asks for. The file is read once, so what runs is what the plan showed. */
export async function handle(
  input: { case: GivenCase; url?: string; faults?: FaultChoice[]; approve?: string },
  context: Context,
): Promise<RunResult> {
  const file = fileOf(input.case, context.cwd);
  const written = await readCase(input, context.cwd);
  const source = input.url ? sourceAtUrl(input.url, written) : written;
  await requireApproval(planFor(`run ${file ?? source.input.name}`, source), input.approve, context);
  const { signal, browsers } = context;
  return withLiveRun(context, async (onProgress) => {
    const testCase = { ...parseCase(source.input, source), file };
    const evidence = await gatherEvidence(testCase, { signal, browsers, onProgress });
    return withHistory((history) => history.record(evidence));
  });
}
