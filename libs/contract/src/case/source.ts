import { isMapping } from './fields.js';
import type { CaseInput } from './schema.js';

/** A valid case as it was written, with no default filled in, so that any later release can read it again. */
export interface CaseSource {
  input: CaseInput & { name: string };
  /** Where its relative paths start. */
  folder: string;
}

/** A copy of a JSON value with each string rewritten. `key` is the name of the nearest field that holds it. */
export function mapStrings<Value>(value: Value, rewrite: (text: string, key: string) => string, key = ''): Value {
  if (typeof value === 'string') return rewrite(value, key) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, rewrite, key)) as Value;
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, mapStrings(item, rewrite, name)]),
  ) as Value;
}
