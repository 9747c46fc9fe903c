import { readFile, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { OnceoverError } from '@onceover/contract';

const HAS_JOURNEY = /^journey\s*:|"journey"\s*:/m;

/** The YAML and JSON files below a folder that have a journey. */
export async function casesIn(folder: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const options = {
    cwd: folder,
    ignore: ['**/node_modules/**'],
    deep: 6,
    followSymbolicLinks: false,
    caseSensitiveMatch: false,
  };
  const cases: string[] = [];
  for (const name of (await glob('**/*.{yaml,yml,json}', options)).sort()) {
    const file = join(folder, name);
    if ((await stat(file)).size < 2 ** 21 && HAS_JOURNEY.test(await readFile(file, 'utf8'))) cases.push(file);
  }
  return cases;
}

/** A path as short as it can be written from here. */
export function shortPath(path: string): string {
  const fromHere = relative('.', path);
  return fromHere && !fromHere.startsWith('..') ? fromHere : path;
}

export const isFolder = async (path: string): Promise<boolean> =>
  (await stat(path).catch(() => undefined))?.isDirectory() ?? false;

/** Files stay as they are, and each folder gives its cases. */
export async function expandCases(paths: string[], cwd: string): Promise<string[]> {
  const files = new Set<string>();
  for (const path of paths.map((typed) => resolve(cwd, typed))) {
    const found = (await isFolder(path)) ? await casesIn(path) : [path];
    if (found.length === 0)
      throw new OnceoverError('no_cases', `No case in ${path}. A case is a YAML or JSON file with a journey.`);
    for (const file of found) files.add(shortPath(file));
  }
  return [...files];
}
