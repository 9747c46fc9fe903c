import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { TOOLS } from './tools.js';

export interface ToolDescription {
  name: string;
  description: string;
  parameters: { type: 'object' };
  readOnly: boolean;
  needsApproval: boolean;
}

/** The tools as a host shows them to a model. */
export const describeTools = ({ hasSkills = false } = {}): ToolDescription[] =>
  [...TOOLS.values()].map(({ name, operation, entries, use, skill }) => {
    const { summary, needsApproval, readOnly = false } = operation;
    // Checks that JSON Schema cannot state are still made when the tool is called.
    const schema = toJsonSchema(v.strictObject(entries), { errorMode: 'ignore', typeMode: 'input' });
    delete schema.$schema;
    // A note for the command line, which is no keyword of JSON Schema.
    for (const property of Object.values(schema.properties ?? {})) delete (property as { unsplit?: true }).unsplit;
    const sentences = [
      `${summary.replace(/^Print /, 'Give ')}.`,
      use,
      hasSkills && skill && `The skill onceover:${skill} has the whole workflow.`,
      needsApproval && 'The user is asked to approve its plan.',
    ];
    const parameters = { ...schema, type: 'object' as const };
    return { name, description: sentences.filter(Boolean).join(' '), parameters, readOnly, needsApproval };
  });
