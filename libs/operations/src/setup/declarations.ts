import * as v from 'valibot';
import { EVERYONE } from '../fields.js';
import { operation } from '../operation.js';

export const SETUP_OPERATIONS = {
  schema: operation({
    summary: 'Print the JSON Schema of a case, for editors',
    input: v.strictObject({}),
    output: v.any(),
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: {
      use: 'Read it before writing a test case (YAML) for retries, duplicates or crashes.',
      next: 'Write the case, as a file or an object, then call onceover_validate.',
      trusted: true,
    },
    load: async () => (await import('./schema.js')).handle,
  }),
  doctor: operation({
    summary: 'Check that this machine can run cases, and say what to do if not',
    input: v.strictObject({}),
    output: v.object({
      ok: v.boolean(),
      checks: v.array(v.object({ name: v.string(), ok: v.boolean(), detail: v.string() })),
    }),
    callers: EVERYONE,
    needsApproval: false,
    guidance: { use: 'Use it when the browser or storage is missing.', next: 'Tell the user any failed check.' },
    load: async () => (await import('./doctor.js')).handle,
    exitCode: ({ ok }) => (ok ? 0 : 2),
  }),
};
