import * as v from 'valibot';
import type { Operation } from './operation.js';

/** One input field of an operation, as a shell needs to know it. */
export interface Parameter {
  name: string;
  /** A valibot type: `string`, `number`, `boolean`, `array` and so on. */
  type: string;
  description: string;
  required: boolean;
  usual?: unknown;
  /** A list whose items may hold commas, so each is given on its own. */
  unsplit?: boolean;
}

export function describeParameters({ input }: Operation): Parameter[] {
  return Object.entries(input.entries).map(([name, schema]) => {
    const inner = ('wrapped' in schema ? schema.wrapped : schema) as v.GenericSchema;
    return {
      name,
      type: inner.type,
      description: v.getDescription(inner) ?? '',
      required: inner === schema,
      usual: v.getDefault(schema),
      unsplit: (v.getMetadata(inner) as { unsplit?: boolean }).unsplit,
    };
  });
}

/** A line that starts with the parameter's name. */
export function explainIssue(declared: Operation, { type, path, message }: v.BaseIssue<unknown>): string {
  const name = String(path?.[0].key ?? 'input');
  if (type !== 'strict_object' || path?.length !== 1) return `${name}: ${message}`;
  const parameters = describeParameters(declared);
  const missing = parameters.find((parameter) => parameter.name === name);
  if (missing) return `${name}: is missing. Give ${missing.description}.`;
  return `${name}: is not a parameter. There are: ${parameters.map((one) => one.name).join(', ') || 'none'}.`;
}
