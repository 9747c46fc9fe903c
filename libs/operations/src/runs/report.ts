import { resolve } from 'node:path';
import type { Evidence, RunResult } from '@onceover/contract';
import { writeJunit } from '../formats/junit.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';

export async function handle(
  input: { id?: string; evidence: boolean; junit?: string },
  { cwd }: Context,
): Promise<RunResult & { evidence?: Evidence }> {
  const { result, evidence } = await withHistory((history) => history.find(input.id));
  if (input.junit) await writeJunit(resolve(cwd, input.junit), [result]);
  return input.evidence ? { ...result, evidence } : result;
}
