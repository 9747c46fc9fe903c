import { toJsonSchema } from '@valibot/to-json-schema';
import { CaseSchema } from './schema.js';

/** The case format as JSON Schema, for editors. Rules that span fields are checked by `loadCase` alone. */
export function caseJsonSchema(): object {
  return { ...toJsonSchema(CaseSchema, { typeMode: 'input', errorMode: 'ignore' }), title: 'Onceover case' };
}
