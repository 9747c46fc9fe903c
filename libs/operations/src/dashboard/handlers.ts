import { readFile } from 'node:fs/promises';
import { OnceoverError, type RunResult, type Screenshot } from '@onceover/contract';
import type { RunSummary } from '@onceover/experiments';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';

export const listRuns = async ({ limit }: { limit: number }): Promise<{ runs: RunSummary[] }> => ({
  runs: await withHistory((history) => history.recent(limit)),
});

export const showRun = async ({ id }: { id: string }): Promise<RunResult> =>
  (await withHistory((history) => history.find(id))).result;

export async function screenshots(input: { id: string; scenario: number }): Promise<Screenshot[]> {
  const scenario = (await showRun(input)).scenarios[input.scenario];
  if (!scenario) throw new OnceoverError('not_found', `Run ${input.id} has no scenario ${input.scenario}.`);
  return Promise.all(
    scenario.screenshots.map(async ({ name, file = '' }) => ({
      name,
      data: await readFile(file, 'base64').catch(() => undefined),
    })),
  );
}

/** Any attempt spends a ticket, and no plan has an empty digest. */
export async function decline({ ticket }: { ticket: string }, { tickets }: Context): Promise<object> {
  tickets?.redeem(ticket, '');
  return {};
}
