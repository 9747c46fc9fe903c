import { resolve } from 'node:path';
import { parseCase, type FaultChoice, type RunResult } from '@onceover/contract';
import { gatherEvidence } from '@onceover/runner';
import { readCase } from '../experiments/prepare.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { planFor } from '../plans/plan.js';

/** The file is read once, so what runs is what the plan showed. */
export async function handle(input: { case: string; faults?: FaultChoice[] }, context: Context): Promise<RunResult> {
  const file = resolve(context.cwd, input.case);
  const source = await readCase(file, input.faults);
  await requireApproval(planFor(`run ${file}`, source), undefined, context);
  const { signal, browsers } = context;
  const evidence = await gatherEvidence({ ...parseCase(source.input, source), file }, { signal, browsers });
  return withHistory((history) => history.record(evidence));
}
