import { resolve } from 'node:path';
import { RunHistory } from '@onceover/experiments';
import envPaths from 'env-paths';

export const homeFolder = (): string => resolve(process.env.ONCEOVER_HOME || envPaths('onceover', { suffix: '' }).data);

export async function withHistory<Result>(work: (history: RunHistory) => Promise<Result>): Promise<Result> {
  const history = await RunHistory.open(homeFolder());
  try {
    return await work(history);
  } finally {
    await history.close();
  }
}
