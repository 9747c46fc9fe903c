import { readFile, stat } from 'node:fs/promises';
import {
  mapStrings,
  messageOf,
  OnceoverError,
  parseCase,
  parseJson,
  readCrashLabBundle,
  suggest,
} from '@onceover/contract';
import type { CaseSource } from '@onceover/contract';
import type { Proposal } from '../freeze.js';
import { projectFolder } from '../paths.js';
import { parseBundle, PROJECT } from './format.js';

const MAX_BUNDLE_BYTES = 2 * 2 ** 20;

export type BoundValues = Record<string, string>;

async function readSmall(file: string): Promise<string> {
  const refuse = (problem: string): never => {
    throw new OnceoverError('bad_bundle', `${file} ${problem}`);
  };
  const unreadable = (error: unknown): never => refuse(`cannot be read (${messageOf(error)}). Check the path.`);
  const stats = await stat(file).catch(unreadable);
  if (!stats.isFile() || stats.size > MAX_BUNDLE_BYTES) refuse('is not a file of at most 2 MiB. Check the path.');
  return new TextDecoder().decode(await readFile(file).catch(unreadable));
}

export async function readBindings(file: string): Promise<BoundValues> {
  const value = parseJson(await readSmall(file));
  const isValid = typeof value === 'object' && value && !Array.isArray(value);
  if (isValid && Object.values(value).every((one) => typeof one === 'string')) return value as BoundValues;
  throw new OnceoverError('bad_binding', `${file} must be a JSON object of names and text, such as {"python": "…"}.`);
}

const variableOf = (name: string): string => `ONCEOVER_BIND_${name.toUpperCase()}`;

function resolveBindings(wanted: Record<string, string>, given: BoundValues): Map<string, string> {
  const names = Object.keys(wanted);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown)
    throw new OnceoverError('bad_binding', `This bundle has no binding "${unknown}". ${suggest(unknown, names)}`);
  const values = new Map(names.map((name) => [name, given[name] || process.env[variableOf(name)] || '']));
  const missing = names.filter((name) => !values.get(name));
  if (missing.length === 0) return values;
  const mend = (name: string): string =>
    `The binding "${name}" is missing: ${wanted[name]}. Give --bind ${name}=…, or set ${variableOf(name)}.`;
  throw new OnceoverError('missing_binding', missing.map(mend).join('\n'));
}

/** Reads a bundle of ours or of CrashLab's, checks its digests, and fills in what is local. */
export async function fromBundle(file: string, folder: string, given: BoundValues): Promise<Proposal> {
  const text = await readSmall(file);
  const project = projectFolder(folder);
  const theirs = await readCrashLabBundle(text, file);
  if (theirs) {
    const python = resolveBindings(theirs.bindings, given).get('app_python');
    return { source: theirs.bind(project, python), project, intent: theirs.intent, file };
  }
  const { behaviour, launch } = parseBundle(text, file);
  const values = resolveBindings(launch.bindings, { ...given, [PROJECT]: project });
  const input = mapStrings({ ...behaviour.case, app: launch.app }, (text) =>
    text.replace(/\{bind\.(\w+)\}/g, (typed, name: string) => values.get(name) ?? typed),
  );
  const { name } = parseCase(input);
  return {
    source: { input: { ...input, name }, folder: project } as CaseSource,
    project,
    intent: behaviour.intent,
    file,
  };
}
