import { resolve } from 'node:path';
import type { Evidence, RunResult } from '@onceover/contract';
import { accountsOf } from '../formats/account.js';
import { runDocument } from '../formats/document.js';
import { writeJunit } from '../formats/junit.js';
import { writeDocuments, type DocumentFiles } from '../formats/output.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';

export async function handle(
  input: { id?: string; evidence: boolean; junit?: string } & DocumentFiles,
  context: Context,
): Promise<RunResult & { evidence?: Evidence }> {
  const { result, evidence } = await withHistory((history) => history.find(input.id));
  if (input.junit) await writeJunit(resolve(context.cwd, input.junit), [result]);
  await writeDocuments(input, { run: result }, runDocument(result, accountsOf(evidence)), context);
  return input.evidence ? { ...result, evidence } : result;
}
