import { existsSync } from 'node:fs';
import { loadCampaign, loadTargetSets, messageOf } from '@onceover/contract';
import { documentsIn, folderAt, shortPath } from '../cases/find.js';
import type { Context } from '../operation.js';
import type { Listed } from './declarations.js';
import { targetsFile } from './targets.js';

const isManifest = (keys: string[], text: string): boolean => keys.includes('cases') && /\bcontract["']? *:/.test(text);

export async function handle(input: { folder: string; targets?: string }, { cwd }: Context): Promise<Listed> {
  const campaigns: Listed['campaigns'] = [];
  for (const file of (await documentsIn(await folderAt(cwd, input.folder), isManifest)).map(shortPath))
    campaigns.push(
      await loadCampaign(file).then(
        ({ id, cases }) => ({ file, id, cases: cases.map((one) => one.id) }),
        (error: unknown) => ({ file, error: messageOf(error) }),
      ),
    );
  const targets = targetsFile(input.targets, cwd);
  const sets = input.targets !== undefined || existsSync(targets) ? await loadTargetSets(targets) : {};
  return { campaigns, targetSets: Object.keys(sets) };
}
