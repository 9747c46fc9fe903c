import { resolve } from 'node:path';
import { loadCaseSource, parseCase, type RunResult } from '@onceover/contract';
import { gatherEvidence } from '@onceover/runner';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { planFor } from '../plans/plan.js';

/** The file is read once, so an edit after the approval cannot change what runs. */
export async function handle(input: { case: string; approve?: string }, context: Context): Promise<RunResult> {
  const file = resolve(context.cwd, input.case);
  const source = await loadCaseSource(file);
  const testCase = { ...parseCase(source.input, { folder: source.folder }), file };
  await requireApproval(planFor(`Run ${testCase.name}`, source), input.approve, context);
  const evidence = await gatherEvidence(testCase, { signal: context.signal, onProgress: context.emit });
  return withHistory((history) => history.record(evidence));
}
