import { resolve } from 'node:path';
import type { FaultChoice } from '@onceover/contract';
import type { Experiments, Proposal } from '@onceover/experiments';
import { fileOf, readCase } from '../cases/read.js';
import type { GivenCase } from '../fields.js';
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

export async function handle(
  input: { case: GivenCase; project: string; intent: string; faults?: FaultChoice[] },
  { cwd }: Context,
): Promise<Prepared> {
  const project = resolve(cwd, input.project);
  const source = await readCase(input, cwd, project);
  return prepare({ source, file: fileOf(input.case, cwd), project, intent: input.intent });
}
