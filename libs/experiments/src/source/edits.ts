import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from './fingerprint.js';
import { asText, git, pathIn, records } from './git.js';

async function stampsOf(folder: string, prefix = ''): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  for (const path of records(await git(folder, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']))) {
    const stats = statsOf(pathIn(folder, path));
    const name = asText(path);
    if (!stats?.isDirectory()) stamps.set(join(prefix, name), `${stats?.ino} ${stats?.ctimeMs}`);
    else if (existsSync(join(folder, name, '.git')))
      for (const [inner, stamp] of await stampsOf(join(folder, name), join(prefix, name))) stamps.set(inner, stamp);
  }
  return stamps;
}

/** Gives a function that lists the source files written since. Unlike a fingerprint, it sees an edit that was undone. */
export async function trackEdits(folder: string, leftOut: string[] = []): Promise<() => Promise<string[]>> {
  const before = await stampsOf(folder);
  return async () => {
    const after = await stampsOf(folder);
    const paths = new Set([...before.keys(), ...after.keys()]);
    return [...paths].filter((path) => before.get(path) !== after.get(path) && !leftOut.includes(path));
  };
}
