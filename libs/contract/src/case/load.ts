import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, extname, resolve } from 'node:path';
import * as v from 'valibot';
import { messageOf } from '../errors.js';
import { CaseError } from './case-error.js';
import type { CaseDocument } from './document.js';
import { CaseSchema, type Case } from './schema.js';

const MAX_CASE_BYTES = 1024 * 1024;
const MAX_ISSUES = 100;
const NOT_A_LIST = 'expected a mapping, found a list. Write "key: value" lines, with no "- " before them.';

const fieldName = (path: readonly unknown[]): string =>
  path.map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`)).join('');

function validate({ value, lineOf }: CaseDocument, file: string): v.InferOutput<typeof CaseSchema> {
  const parsed = v.safeParse(CaseSchema, value, { abortPipeEarly: true });
  if (parsed.success) return parsed.output;
  // A mistyped key also leaves the right one missing: report the cause alone.
  const isCaused = (missing: v.BaseIssue<unknown>): boolean =>
    missing.input === undefined && parsed.issues.some(({ message }) => message.endsWith(`mean ${missing.expected}?`));
  const problems = parsed.issues
    .filter((issue) => !isCaused(issue))
    .slice(0, MAX_ISSUES)
    .map(({ path = [], message }) => {
      // Valibot takes a list for a mapping whose keys are 0, 1 and so on.
      const isList = path.at(-1)?.type === 'object' && Array.isArray(path.at(-1)?.input);
      const keys = path.slice(0, isList ? -1 : undefined).map(({ key }) => key);
      return { file, line: lineOf(keys), field: fieldName(keys), message: isList ? NOT_A_LIST : message };
    });
  throw new CaseError([...new Map(problems.map((one) => [one.field + one.message, one])).values()]);
}

/** Validates a case that is already an object. Relative paths in it start at `folder`. */
export function parseCase(input: unknown, { folder = process.cwd() } = {}): Case {
  const valid = validate({ value: input, lineOf: () => undefined }, 'case');
  return { ...valid, name: valid.name ?? 'case', folder: resolve(folder) };
}

async function readText(file: string): Promise<string> {
  const refuse = (message: string): never => {
    throw new CaseError([{ file, field: '', message }]);
  };
  const unreadable = (error: NodeJS.ErrnoException): never =>
    refuse(error.code === 'ENOENT' ? 'no such file. Check the path.' : `cannot be read: ${messageOf(error)}`);
  const stats = await stat(file).catch(unreadable);
  if (!stats.isFile()) refuse('is not a file. Name a case file, such as checkout.yaml.');
  if (stats.size > MAX_CASE_BYTES) refuse('is larger than the limit of 1 MiB. Move seed data into a setup: command.');
  const bytes = await readFile(file).catch(unreadable);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return refuse('is not UTF-8 text. Save it as UTF-8.');
  }
}

/** Reads and validates a YAML or JSON case. Throws a `CaseError` that gives each problem's line, field and mend. */
export async function loadCase(file: string): Promise<Case> {
  // The YAML parser is the slowest thing here to import, and callers of the schemas alone do not need it.
  const { readDocument } = await import('./document.js');
  const valid = validate(readDocument(await readText(file), file), file);
  const path = resolve(file);
  return { ...valid, name: valid.name ?? basename(file, extname(file)), folder: dirname(path), file: path };
}
