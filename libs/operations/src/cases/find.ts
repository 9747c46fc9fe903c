import { readFile, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { OnceoverError } from '@onceover/contract';

const MAX_SNIFFED_BYTES = 8 * 2 ** 20;

function topKeys(text: string): string[] {
  try {
    return Object.keys(JSON.parse(text) as object);
  } catch {
    // YAML, or a case whose syntax is broken, and which must be reported rather than passed over.
    const key = text.trimStart().startsWith('{') ? /(\w{1,20})["']? *:/g : /^["']?(\w+)["']? *:/gm;
    return Array.from(text.matchAll(key), ([, name]) => name!);
  }
}

/** A mistyped `journey`, or a wrong encoding, must not drop a case from a run that then passes. */
async function isMeantAsCase(file: string): Promise<boolean> {
  if ((await stat(file)).size > MAX_SNIFFED_BYTES) return false;
  const keys = topKeys((await readFile(file, 'utf8')).replace(/[\0\uFEFF\uFFFD]/g, ''));
  return keys.includes('journey') || (keys.includes('app') && keys.includes('state'));
}

/** The YAML and JSON files below a folder that are meant as cases. One that cannot be read may be one. */
export async function casesIn(folder: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const options = {
    cwd: folder,
    ignore: ['**/node_modules/**'],
    followSymbolicLinks: false,
    caseSensitiveMatch: false,
  };
  const cases: string[] = [];
  for (const name of (await glob('**/*.{yaml,yml,json}', options)).sort()) {
    const file = join(folder, name);
    if (await isMeantAsCase(file).catch(() => true)) cases.push(file);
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
