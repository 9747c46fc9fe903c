import { CaseError, loadCase, type Case } from '@onceover/contract';
import type { Context } from '../operation.js';
import { expandCases } from './find.js';

interface Validated {
  valid: boolean;
  cases: { file: string; valid: boolean; error?: string; problems: CaseError['problems'] }[];
}

export function tryLoad(file: string): Promise<Case | CaseError> {
  return loadCase(file).catch((error: unknown) => {
    if (error instanceof CaseError) return error;
    throw error;
  });
}

export async function handle(input: { cases: string[] }, { cwd }: Context): Promise<Validated> {
  const cases: Validated['cases'] = [];
  for (const file of await expandCases(input.cases, cwd)) {
    const loaded = await tryLoad(file);
    const isValid = !(loaded instanceof CaseError);
    cases.push(
      isValid
        ? { file, valid: true, problems: [] }
        : { file, valid: false, error: loaded.message, problems: loaded.problems },
    );
  }
  return { valid: cases.every(({ valid }) => valid), cases };
}
