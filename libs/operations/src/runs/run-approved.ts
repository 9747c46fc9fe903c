import { resolve } from 'node:path';
import { parseCase, type FaultChoice, type RunResult } from '@onceover/contract';
import { gatherEvidence } from '@onceover/runner';
import { readCase } from '../experiments/prepare.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { planFor } from '../plans/plan.js';

/** A run that a model or a page asks for. The file is read once, so what runs is what the plan showed. */
export async function handle(
  input: { case: string; faults?: FaultChoice[]; approve?: string },
  context: Context,
): Promise<RunResult> {
  const file = resolve(context.cwd, input.case);
  const source = await readCase(file, input.faults);
  await requireApproval(planFor(`run ${file}`, source), input.approve, context);
  const { signal, browsers, emit } = context;
  const evidence = await gatherEvidence(
    { ...parseCase(source.input, source), file },
    { signal, browsers, onProgress: emit },
  );
  return withHistory((history) => history.record(evidence));
}
