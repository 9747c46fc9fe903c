import { CaseError, loadCase, type Case } from '@onceover/contract';
import type { GivenCase } from '../fields.js';
import type { Context } from '../operation.js';
import { expandCases } from './find.js';
import { fileOf, readCase } from './read.js';

interface Validated {
  valid: boolean;
  cases: { file: string; valid: boolean; error?: string; problems: CaseError['problems'] }[];
}

function asProblem(error: unknown): CaseError {
  if (error instanceof CaseError) return error;
  throw error;
}

export const tryLoad = (file: string): Promise<Case | CaseError> => loadCase(file).catch(asProblem);

const outcome = (file: string, loaded: object): Validated['cases'][number] =>
  loaded instanceof CaseError
    ? { file, valid: false, error: loaded.message, problems: loaded.problems }
    : { file, valid: true, problems: [] };

export async function handle(input: { cases: GivenCase[] }, { cwd }: Context): Promise<Validated> {
  const cases: Validated['cases'] = [];
  const paths = input.cases.flatMap((given) => fileOf(given, cwd) ?? []);
  for (const file of await expandCases(paths, cwd)) cases.push(outcome(file, await tryLoad(file)));
  for (const given of input.cases.filter((one) => !fileOf(one, cwd)))
    cases.push(outcome('case', await readCase({ case: given }, cwd).catch(asProblem)));
  return { valid: cases.every(({ valid }) => valid), cases };
}
