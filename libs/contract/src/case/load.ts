import { basename, dirname, extname, resolve } from 'node:path';
import { crashLabKind } from '../crashlab/detect.js';
import { tooLarge } from '../files/file-kind.js';
import { readText } from '../files/read-text.js';
import { CASE_FILE } from './case-file-kind.js';
import type { CaseDocument } from './document.js';
import { CaseSchema, type Case, type CaseInput } from './schema.js';
import type { CaseSource } from './source.js';
import { unlocated, validate } from './validate.js';

/** Validates a case that is already an object. Relative paths in it start at `folder`. */
export function parseCase(input: unknown, { folder = process.cwd() } = {}): Case {
  const valid = validate(CaseSchema, unlocated(input), 'case');
  return { ...valid, name: valid.name ?? 'case', folder: resolve(folder) };
}

/** The YAML parser is the slowest thing here to import, and callers of the schemas alone do not need it. */
const documentOf = async (text: string, file: string): Promise<CaseDocument> =>
  (await import('./document.js')).readDocument(text, file);

/** A file whose size and syntax are those of a case. No schema is applied. */
export async function readCaseFile(file: string): Promise<{ text: string; document: CaseDocument }> {
  const text = await readText(file, CASE_FILE);
  return { text, document: await documentOf(text, file) };
}

/** A case as it was written, once it is known to be valid. One of CrashLab's is translated. Errors name `file`. */
export async function caseSourceOf(text: string, file: string, folder: string): Promise<CaseSource> {
  if (text.length > CASE_FILE.maxMiB * 2 ** 20) throw CASE_FILE.error(file, tooLarge(CASE_FILE));
  const document = await documentOf(text, file);
  const kind = crashLabKind(document.value);
  if (kind) {
    const { translate } = await import('../crashlab/translate.js');
    return { input: translate({ kind, text, file, folder, lineOf: document.lineOf }), folder };
  }
  const { name = basename(file, extname(file)) } = validate(CaseSchema, document, file);
  return { input: { ...(document.value as CaseInput), name }, folder };
}

export const loadCaseSource = async (file: string): Promise<CaseSource> =>
  caseSourceOf(await readText(file, CASE_FILE), file, dirname(resolve(file)));

/** Reads and validates a YAML or JSON case. Throws a `CaseError` that gives each problem's line, field and mend. */
export async function loadCase(file: string): Promise<Case> {
  const { input, folder } = await loadCaseSource(file);
  return { ...parseCase(input, { folder }), file: resolve(file) };
}
