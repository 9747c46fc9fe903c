import { CaseError } from '@onceover/contract';
import type { RunSummary } from '@onceover/experiments';
import { casesIn, folderAt, shortPath } from '../cases/find.js';
import { tryLoad } from '../cases/validate.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';

interface Listed {
  cases: { file: string; name?: string; error?: string }[];
  runs: RunSummary[];
}

export async function handle(input: { folder: string; limit: number }, { cwd }: Context): Promise<Listed> {
  const folder = await folderAt(cwd, input.folder);
  const cases: Listed['cases'] = [];
  for (const file of (await casesIn(folder)).map(shortPath)) {
    const loaded = await tryLoad(file);
    cases.push(loaded instanceof CaseError ? { file, error: loaded.message } : { file, name: loaded.name });
  }
  return { cases, runs: await withHistory((history) => history.recent(input.limit)) };
}
