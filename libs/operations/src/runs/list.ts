import { resolve } from 'node:path';
import { CaseError, OnceoverError } from '@onceover/contract';
import type { RunSummary } from '@onceover/experiments';
import { casesIn, isFolder, shortPath } from '../cases/find.js';
import { tryLoad } from '../cases/validate.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';

interface Listed {
  cases: { file: string; name?: string; error?: string }[];
  runs: RunSummary[];
}

export async function handle(input: { folder: string; limit: number }, { cwd }: Context): Promise<Listed> {
  const folder = resolve(cwd, input.folder);
  if (!(await isFolder(folder)))
    throw new OnceoverError('no_folder', `${folder} is not a folder. Name the one that holds your cases.`);
  const cases: Listed['cases'] = [];
  for (const file of (await casesIn(folder)).map(shortPath)) {
    const loaded = await tryLoad(file);
    cases.push(loaded instanceof CaseError ? { file, error: loaded.message } : { file, name: loaded.name });
  }
  return { cases, runs: await withHistory((history) => history.recent(input.limit)) };
}
