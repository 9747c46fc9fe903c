import { dirname, resolve } from 'node:path';
import { digest, loadCampaign, loadCaseSource, OnceoverError, parseCase } from '@onceover/contract';
import type { CaseSource } from '@onceover/contract';
import { sourceAtUrl } from '@onceover/experiments';
import { planFor, type Plan } from '../plans/plan.js';
import type { Choice } from './declarations.js';
import { readTargetSet, targetsFile } from './targets.js';

export interface FrozenCampaign {
  id: string;
  cases: { id: string; file: string; repetitions: number; source: CaseSource }[];
  runs: number;
  plan: Plan;
}

function withDatabase({ input, folder }: CaseSource, sqlite: string): CaseSource {
  const { state } = parseCase(input, { folder });
  const count = state.filter((store) => 'sqlite' in store).length;
  if (count !== 1)
    throw new OnceoverError('bad_target', `db stands in for one sqlite: store, and ${input.name} has ${count}.`);
  return {
    input: { ...input, state: state.map((store) => ('sqlite' in store ? { ...store, sqlite } : store)) },
    folder,
  };
}

/** Reads every file once, so that what runs is what the plan showed. */
export async function freeze(choice: Choice, cwd: string): Promise<FrozenCampaign> {
  if (choice.targets !== undefined && choice.targetSet === undefined)
    throw new OnceoverError('bad_input', 'targets: also name the target set to use.');
  const manifest = resolve(cwd, choice.campaign);
  const folder = dirname(manifest);
  const { id, cases: entries } = await loadCampaign(manifest);
  const targetOf = choice.targetSet && (await readTargetSet(targetsFile(choice.targets, cwd), choice.targetSet));
  const cases: FrozenCampaign['cases'] = [];
  for (const entry of entries) {
    const file = resolve(folder, entry.contract);
    const { url, db } = targetOf ? targetOf(entry.id) : { url: entry.base_url, db: entry.db };
    let source = await loadCaseSource(file);
    if (db) source = withDatabase(source, resolve(folder, db));
    if (url) source = sourceAtUrl(url, source);
    cases.push({ id: entry.id, file, repetitions: choice.repetitions ?? entry.repetitions, source });
  }
  const runs = cases.reduce((sum, { repetitions }) => sum + repetitions, 0);
  const parts = cases.map((one) => planFor(`${one.id} × ${one.repetitions}`, one.source));
  const nothing = { caseDigest: '', folder: '', commands: [], variables: [], reads: [], targets: [], stores: [] };
  const shown = { title: `run campaign ${id}`, ...nothing, parts };
  return { id, cases, runs, plan: { digest: digest(shown), ...shown } };
}
