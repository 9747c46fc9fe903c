import { readFile } from 'node:fs/promises';
import { OnceoverError, type Evidence, type RunResult } from '@onceover/contract';
import { accountsOf } from '../formats/account.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { liveRuns } from '../runs/live.js';
import type { CellEvidence, RunList } from './page-shapes.js';

/** A run is stored before it stops being live, so in this order none is missing from both lists. */
export const listRuns = async ({ limit }: { limit: number }): Promise<RunList> => ({
  live: await liveRuns(),
  runs: await withHistory((history) => history.recent(limit)),
});

export const showRun = async ({ id }: { id: string }): Promise<RunResult> =>
  (await withHistory((history) => history.find(id))).result;

export async function evidenceOf(
  { result, evidence }: { result: RunResult; evidence: Evidence },
  place: number,
): Promise<CellEvidence> {
  const scenario = result.scenarios[place];
  if (!scenario) throw new OnceoverError('not_found', `Run ${result.id} has no scenario ${place}.`);
  const screenshots = scenario.screenshots.map(async ({ name, file = '' }) => ({
    name,
    data: await readFile(file, 'base64').catch(() => undefined),
  }));
  return { account: accountsOf(evidence)[place], screenshots: await Promise.all(screenshots) };
}

export const showEvidence = async (input: { id: string; scenario: number }): Promise<CellEvidence> =>
  evidenceOf(await withHistory((history) => history.find(input.id)), input.scenario);

/** Any attempt spends a ticket, and no plan has an empty digest. */
export async function decline({ ticket }: { ticket: string }, { tickets }: Context): Promise<object> {
  tickets?.redeem(ticket, '');
  return {};
}
