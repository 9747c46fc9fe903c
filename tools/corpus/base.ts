import { fileURLToPath } from 'node:url';
import type { CaseInput } from '@onceover/runner';

const APP = [process.execPath, fileURLToPath(new URL('../../apps/examples/dist/corpus.js', import.meta.url))];
const DB = '{data}/corpus.db';

/** What a case has beyond the base. */
export interface Setting {
  journey?: CaseInput['journey'];
  repeat?: CaseInput['repeat'];
  env?: Record<string, string>;
  hasWorker?: boolean;
  /** Played besides the default faults. */
  optIn?: string[];
}

export const POST_NOTE = {
  request: { path: '/notes', headers: { 'Idempotency-Key': '{intent}' }, json: { text: 'Buy more tea' } },
};

export const IN_BROWSER: Setting = {
  journey: [
    { goto: '/' },
    { fill: { selector: '#text', value: 'Buy more tea' } },
    { click: '#save' },
    { see: 'Note saved' },
  ],
};

export const WITH_WEBHOOK: Setting = { env: { WEBHOOK_URL: '{sink}' } };

export function caseFor(variant: string, { journey = [POST_NOTE], repeat, env, hasWorker, optIn }: Setting): CaseInput {
  return {
    name: variant,
    app: { start: APP, env: { DB, VARIANT: variant, ...env }, ...(hasWorker && { workers: [[...APP, 'worker']] }) },
    state: [{ sqlite: DB }],
    patience: '2s',
    journey,
    ...(repeat && { repeat }),
    ...(optIn && { faults: ['default', ...optIn] as CaseInput['faults'] }),
  };
}
