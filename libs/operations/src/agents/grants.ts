import { mkdir, readdir, readFile, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import * as v from 'valibot';
import { writeOutput } from '../formats/write-output.js';
import { homeFolder } from '../home.js';
import type { Context } from '../operation.js';
import { NotApproved } from '../plans/approval.js';
import { PlanSchema, type Plan } from '../plans/plan.js';

/** Approvals that cross processes: an agent's host leaves a request, and a person grants it at a terminal. */

const GRANT_MS = 5 * 60_000;
const REQUEST_MS = 24 * 3_600_000;
const Request = v.object({ version: v.literal(1), plan: PlanSchema });

const folder = (): string => join(homeFolder(), 'plans');
const fileOf = (digest: string, kind: 'json' | 'granted'): string =>
  join(folder(), `${encodeURIComponent(digest)}.${kind}`);
const ageOf = (file: string): Promise<number> =>
  stat(file).then(
    ({ mtimeMs }) => Date.now() - mtimeMs,
    () => Infinity,
  );

export async function requestGrant(plan: Plan): Promise<void> {
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder()))
    if ((await ageOf(join(folder(), name))) > REQUEST_MS) await rm(join(folder(), name), { force: true });
  await writeOutput(fileOf(plan.digest, 'json'), JSON.stringify({ version: 1, plan }), { mode: 0o600 });
}

/** Only one process can delete the file, so a grant is spent once. */
export async function spendGrant({ digest }: Plan): Promise<boolean> {
  const file = fileOf(digest, 'granted');
  const isFresh = (await ageOf(file)) < GRANT_MS;
  return unlink(file).then(
    () => isFresh,
    () => false,
  );
}

export async function handle(
  { digest, yes }: { digest: string; yes: boolean },
  shell: Context,
): Promise<{ plan: Plan }> {
  const { plan } = await readFile(fileOf(digest, 'json'), 'utf8')
    .then((text) => v.parse(Request, JSON.parse(text)))
    .catch(() => {
      throw new OnceoverError('not_found', 'No agent has asked for that plan. Have it call the tool again.');
    });
  if (!yes && !shell.confirm)
    throw new NotApproved('approval_required', 'Nothing was approved. Read the plan, then add --yes.', plan);
  if (!yes && !(await shell.confirm!(plan))) throw new NotApproved('declined', 'The plan was declined.', plan);
  await writeFile(fileOf(digest, 'granted'), '', { mode: 0o600 });
  return { plan };
}
