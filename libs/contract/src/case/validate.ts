import * as v from 'valibot';
import { CaseError } from './case-error.js';
import type { CaseDocument } from './document.js';

const MAX_ISSUES = 100;
const NOT_A_LIST = 'expected a mapping, found a list. Write "key: value" lines, with no "- " before them.';

const fieldName = (path: readonly unknown[]): string =>
  path.map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`)).join('');

/** Throws a `CaseError` that gives each problem's line and field. */
export function validate<Schema extends v.GenericSchema>(
  schema: Schema,
  { value, lineOf }: CaseDocument,
  file: string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortPipeEarly: true });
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

export const unlocated = (value: unknown): CaseDocument => ({ value, lineOf: () => undefined });
