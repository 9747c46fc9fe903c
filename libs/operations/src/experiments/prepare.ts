import { resolve } from 'node:path';
import { loadCaseSource, type CaseSource, type FaultChoice } from '@onceover/contract';
import type { Experiments, Proposal } from '@onceover/experiments';
import type { Context } from '../operation.js';
import { planFor, type Plan } from '../plans/plan.js';
import type { Prepared } from './declarations.js';
import { withExperiments } from './open.js';

export async function planOf(experiments: Experiments, id: string): Promise<Plan> {
  const frozen = await experiments.frozen(id);
  return planFor(`run experiment ${frozen.id}`, frozen);
}

export const prepare = (proposal: Proposal): Promise<Prepared> =>
  withExperiments(async (experiments) => {
    const state = await experiments.prepare(proposal);
    return { ...state, plan: await planOf(experiments, state.id) };
  });

export async function readCase(file: string, faults: FaultChoice[] | undefined): Promise<CaseSource> {
  const { input, folder } = await loadCaseSource(file);
  return { input: faults ? { ...input, faults } : input, folder };
}

export async function handle(
  input: { case: string; project: string; intent: string; faults?: FaultChoice[] },
  { cwd }: Context,
): Promise<Prepared> {
  const file = resolve(cwd, input.case);
  const source = await readCase(file, input.faults);
  return prepare({ source, file, project: resolve(cwd, input.project), intent: input.intent });
}
