import { statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { loadTargetSets, OnceoverError, suggest, type CampaignTarget } from '@onceover/contract';
import { isWithin, realPath } from '@onceover/experiments';
import { homeFolder } from '../home.js';

export const targetsFile = (named: string | undefined, cwd: string): string =>
  named === undefined ? join(homeFolder(), 'campaign-targets.json') : resolve(cwd, named);

function refuse(message: string): never {
  throw new OnceoverError('bad_target', message);
}

function databaseOf({ workspace, db }: CampaignTarget, about: string): string {
  if (!isAbsolute(workspace)) refuse(`${about}: workspace must be an absolute path.`);
  const file = realPath(resolve(workspace, db));
  if (!isWithin(realPath(workspace), file)) refuse(`${about}: db must be inside its workspace, and ${file} is not.`);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    refuse(`${about}: there is no database ${file}. Start the app, or mend db.`);
  return file;
}

/** Gives each case's app and database. A case that the set leaves out is refused, lest it run against its own app. */
export async function readTargetSet(file: string, name: string): Promise<(id: string) => { url: string; db: string }> {
  const sets = await loadTargetSets(file);
  if (!Object.hasOwn(sets, name)) refuse(`${file} has no target set "${name}". ${suggest(name, Object.keys(sets))}`);
  const { cases } = sets[name]!;
  return (id) => {
    const about = `Target set "${name}", case "${id}"`;
    if (!Object.hasOwn(cases, id)) refuse(`${about}: it has no target. Add one to ${file}.`);
    return { url: cases[id]!.base_url, db: databaseOf(cases[id]!, about) };
  };
}
