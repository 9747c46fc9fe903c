import { CaseSchema } from './schema.js';

/** The case format as JSON Schema, for editors. Rules that span fields are checked by `loadCase` alone. */
export async function caseJsonSchema(): Promise<object> {
  const { toJsonSchema } = await import('@valibot/to-json-schema');
  return { ...toJsonSchema(CaseSchema, { typeMode: 'input', errorMode: 'ignore' }), title: 'Onceover case' };
}
