import { resolve } from 'node:path';
import { caseSourceOf, loadCaseSource, type CaseSource, type FaultChoice } from '@onceover/contract';
import type { GivenCase } from '../fields.js';

/** A case's file, unless the case itself was given. Some models send an object as its JSON text. */
export const fileOf = (given: GivenCase, cwd: string): string | undefined =>
  typeof given === 'string' && !/^\s*\{\s*"/.test(given) ? resolve(cwd, given) : undefined;

/** The relative paths of a case that has no file start at `folder`. */
export async function readCase(
  { case: given, faults }: { case: GivenCase; faults?: FaultChoice[] },
  cwd: string,
  folder = cwd,
): Promise<CaseSource> {
  const file = fileOf(given, cwd);
  const source = await (file
    ? loadCaseSource(file)
    : caseSourceOf(typeof given === 'string' ? given : JSON.stringify(given), 'case', folder));
  return faults ? { ...source, input: { ...source.input, faults } } : source;
}
