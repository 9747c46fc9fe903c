import { statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { CASE_FILE, OnceoverError, readText } from '@onceover/contract';

const SNIFFED_FILE = { ...CASE_FILE, maxMiB: 8 };

type Sniffer = (topKeys: string[], text: string) => boolean;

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
const isMeantAsCase: Sniffer = (keys) => keys.includes('journey') || (keys.includes('app') && keys.includes('state'));

async function sniff(file: string, isWanted: Sniffer): Promise<boolean> {
  if (statSync(file).size > SNIFFED_FILE.maxMiB * 2 ** 20) return false;
  const text = (await readText(file, SNIFFED_FILE, { lossy: true })).replace(/[\0\uFFFD]/g, '');
  return isWanted(
    topKeys(text).map((key) => key.toLowerCase()),
    text,
  );
}

export const casesIn = (folder: string): Promise<string[]> => documentsIn(folder, isMeantAsCase);

/** The YAML and JSON files below a folder that are wanted. One that cannot be read may be one. */
export async function documentsIn(folder: string, isWanted: Sniffer): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const options = {
    cwd: folder,
    ignore: ['**/node_modules/**'],
    followSymbolicLinks: false,
    caseSensitiveMatch: false,
  };
  const files: string[] = [];
  for (const name of (await glob('**/*.{yaml,yml,json}', options)).sort()) {
    const file = join(folder, name);
    if (await sniff(file, isWanted).catch(() => true)) files.push(file);
  }
  return files;
}

/** A path as short as it can be written from here. */
export function shortPath(path: string): string {
  const fromHere = relative('.', path);
  return fromHere && !fromHere.startsWith('..') ? fromHere : path;
}

export const isFolder = async (path: string): Promise<boolean> =>
  (await stat(path).catch(() => undefined))?.isDirectory() ?? false;

export async function folderAt(cwd: string, typed: string): Promise<string> {
  const folder = resolve(cwd, typed);
  if (await isFolder(folder)) return folder;
  throw new OnceoverError('no_folder', `${folder} is not a folder. Name the one that holds your cases.`);
}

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
