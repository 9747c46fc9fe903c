import {
  fileError,
  isMapping,
  mapStrings,
  OnceoverError,
  parseCase,
  parseJsonText,
  readCrashLabBundle,
  readJson,
  readText,
  suggest,
} from '@onceover/contract';
import type { CaseSource, FileKind } from '@onceover/contract';
import type { Proposal } from '../freeze.js';
import { projectFolder } from '../paths.js';
import { parseBundle, PROJECT } from './format.js';

const BINDINGS_FILE: FileKind = {
  error: fileError('bad_binding'),
  maxMiB: 2,
  maxDepth: 128,
  maxItems: 200_000,
  whenLarger: 'Check that it is the right file.',
};

const BUNDLE_FILE: FileKind = {
  ...BINDINGS_FILE,
  error: fileError('bad_bundle'),
  whenOther: 'A case is not a regression bundle: use "onceover experiment prepare" for one.',
};

export type BoundValues = Record<string, string>;

export async function readBindings(file: string): Promise<BoundValues> {
  const value = await readJson(file, BINDINGS_FILE);
  const refuse = (problem: string): never => {
    throw BINDINGS_FILE.error(file, problem);
  };
  if (!isMapping(value)) return refuse('must be a JSON object of names and text, such as {"python": "…"}.');
  const asText = ([name, one]: [string, unknown]): [string, string] =>
    typeof one === 'string' ? [name, one] : refuse(`"${name}" must be text. Put its value in quotes.`);
  return Object.fromEntries(Object.entries(value).map(asText));
}

const variableOf = (name: string): string => `ONCEOVER_BIND_${name.toUpperCase()}`;

function resolveBindings(wanted: Record<string, string>, given: BoundValues): Map<string, string> {
  const names = Object.keys(wanted);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown)
    throw new OnceoverError('bad_binding', `This bundle has no binding "${unknown}". ${suggest(unknown, names)}`);
  const typed = new Map(Object.entries(given));
  const values = new Map(names.map((name) => [name, typed.get(name) || process.env[variableOf(name)] || '']));
  const missing = names.filter((name) => !values.get(name));
  if (missing.length === 0) return values;
  const mend = (name: string): string =>
    `The binding "${name}" is missing: ${wanted[name]}. Give --bind ${name}=…, or set ${variableOf(name)}.`;
  throw new OnceoverError('missing_binding', missing.map(mend).join('\n'));
}

/** Reads a bundle of ours or of CrashLab's, checks its digests, and fills in what is local. */
export async function fromBundle(file: string, folder: string, given: BoundValues): Promise<Proposal> {
  const text = await readText(file, BUNDLE_FILE);
  const value = parseJsonText(text, file, BUNDLE_FILE);
  const project = projectFolder(folder);
  const theirs = await readCrashLabBundle(text, file);
  if (theirs) {
    const python = resolveBindings(theirs.bindings, given).get('app_python');
    return { source: theirs.bind(project, python), project, intent: theirs.intent, file };
  }
  const { behaviour, launch } = parseBundle(value, file);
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
