import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, extname, resolve } from 'node:path';
import { crashLabKind } from '../crashlab/detect.js';
import { messageOf } from '../errors.js';
import { CaseError } from './case-error.js';
import { CaseSchema, type Case, type CaseInput } from './schema.js';
import type { CaseSource } from './source.js';
import { unlocated, validate } from './validate.js';

const MAX_CASE_BYTES = 1024 * 1024;
const TOO_LARGE = 'is larger than the limit of 1 MiB. Move seed data into a setup: command.';

/** Validates a case that is already an object. Relative paths in it start at `folder`. */
export function parseCase(input: unknown, { folder = process.cwd() } = {}): Case {
  const valid = validate(CaseSchema, unlocated(input), 'case');
  return { ...valid, name: valid.name ?? 'case', folder: resolve(folder) };
}

export async function readText(file: string): Promise<string> {
  const refuse = (message: string): never => {
    throw new CaseError([{ file, field: '', message }]);
  };
  const unreadable = (error: NodeJS.ErrnoException): never =>
    refuse(error.code === 'ENOENT' ? 'no such file. Check the path.' : `cannot be read: ${messageOf(error)}`);
  const stats = await stat(file).catch(unreadable);
  if (!stats.isFile()) refuse('is not a file. Name a case file, such as checkout.yaml.');
  if (stats.size > MAX_CASE_BYTES) refuse(TOO_LARGE);
  const bytes = await readFile(file).catch(unreadable);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return refuse('is not UTF-8 text. Save it as UTF-8.');
  }
}

/** A case as it was written, once it is known to be valid. One of CrashLab's is translated. Errors name `file`. */
export async function caseSourceOf(text: string, file: string, folder: string): Promise<CaseSource> {
  if (text.length > MAX_CASE_BYTES) throw new CaseError([{ file, field: '', message: TOO_LARGE }]);
  // The YAML parser is the slowest thing here to import, and callers of the schemas alone do not need it.
  const { readDocument } = await import('./document.js');
  const document = readDocument(text, file);
  const kind = crashLabKind(document.value);
  if (kind) {
    const { translate } = await import('../crashlab/translate.js');
    return { input: translate({ kind, text, file, folder, lineOf: document.lineOf }), folder };
  }
  const { name = basename(file, extname(file)) } = validate(CaseSchema, document, file);
  return { input: { ...(document.value as CaseInput), name }, folder };
}

export const loadCaseSource = async (file: string): Promise<CaseSource> =>
  caseSourceOf(await readText(file), file, dirname(resolve(file)));

/** Reads and validates a YAML or JSON case. Throws a `CaseError` that gives each problem's line, field and mend. */
export async function loadCase(file: string): Promise<Case> {
  const { input, folder } = await loadCaseSource(file);
  return { ...parseCase(input, { folder }), file: resolve(file) };
}
