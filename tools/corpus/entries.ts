import type { CaseInput } from '@onceover/runner';
import { caseFor, IN_BROWSER, POST_NOTE, WITH_WEBHOOK, type Setting } from './base.js';

export interface Entry {
  name: string;
  defectClass?: number;
  /** The fault, or "control", that must fail. An entry without one is a correct app. */
  exposedBy?: string;
  input: CaseInput;
}

type Twins = [defectClass: number, name: string, exposedBy: string, both?: Setting, brokenOnly?: Setting];

const saveDraft = (revision: number, text: string) => ({
  request: { method: 'PUT', path: '/draft', json: { id: '{intent}', revision, text } },
});

const NO_KEY: Setting = { journey: [{ request: { path: '/notes', json: POST_NOTE.request.json } }] };
const PAYMENT: Setting = { journey: [{ request: { path: '/payments', json: { event_id: '{intent}', cents: 500 } } }] };
const SET_STAR: Setting = { journey: [{ request: { method: 'PUT', path: '/star', json: { starred: true } } }] };
const FLIP_STAR: Setting = { journey: [{ request: { method: 'POST', path: '/star' } }] };
const TWO_SAVES: Setting = { journey: [saveDraft(1, 'First thoughts'), saveDraft(2, 'Final text')], repeat: 'again' };
const WEBHOOK_FAILS_ONCE: Setting = { ...WITH_WEBHOOK, optIn: ['dependency_fails_once'] };

const TWINS: Twins[] = [
  [1, 'no-identity', 'after_commit', {}, NO_KEY],
  [2, 'double-submit', 'double_submit', IN_BROWSER],
  [3, 'key-per-attempt', 'after_commit', IN_BROWSER],
  [3, 'key-lost-on-reload', 'reload_before_retry', { ...IN_BROWSER, optIn: ['reload_before_retry'] }],
  [4, 'transport-resend', 'silent_resend', IN_BROWSER],
  [5, 'receipts-in-memory', 'restart_after_commit'],
  [6, 'check-then-insert', 'concurrent_duplicate'],
  [7, 'separate-receipt', 'crash_mid_write'],
  [8, 'relative-update', 'after_commit', PAYMENT],
  [9, 'toggle', 'after_commit', SET_STAR, FLIP_STAR],
  [10, 'webhook-twice', 'crash_mid_write', WITH_WEBHOOK],
  [10, 'mail-twice', 'sink_ack_lost', { env: { SMTP_PORT: '{smtp_port}' }, optIn: ['sink_ack_lost'] }],
  [11, 'same-content', 'control'],
  [12, 'unbound-key', 'key_reuse', { optIn: ['key_reuse'] }],
  [12, 'edit-ignored', 'edit_before_retry', { ...IN_BROWSER, optIn: ['edit_before_retry'] }],
  [13, 'early-acknowledgement', 'crash_mid_write'],
  [14, 'half-finished', 'crash_mid_write'],
  [15, 'follow-up-lost-in-crash', 'crash_mid_write', WITH_WEBHOOK],
  [15, 'follow-up-refused', 'dependency_fails_once', WEBHOOK_FAILS_ONCE],
  [16, 'late-overwrite', 'late_original', TWO_SAVES],
  [17, 'stale-marker', 'crash_mid_write'],
  [18, 'remembered-failure', 'dependency_fails_once', WEBHOOK_FAILS_ONCE],
  [19, 'bare-conflict', 'after_commit'],
  [20, 'false-success', 'before_delivery', IN_BROWSER],
  [21, 'false-failure', 'gateway_error', IN_BROWSER],
  [21, 'shown-twice', 'gateway_error', IN_BROWSER],
];

const TEMPTING: Record<string, Setting> = {
  'request-log': {},
  'retry-counter': {},
  'login-rows': {
    journey: [{ request: { path: '/login', form: { user: 'ada', password: 'open-sesame' } } }, POST_NOTE],
  },
  'uuid-keys': {},
  multipart: IN_BROWSER,
  upsert: { journey: [{ request: { method: 'PUT', path: '/settings', json: { name: 'theme', value: 'dark' } } }] },
  'soft-delete': { journey: [{ request: { method: 'DELETE', path: '/task?id=1' } }] },
  'full-text-index': {},
  'conflict-while-running': {},
  'self-retrying-page': IN_BROWSER,
  'outbox-worker': { ...WITH_WEBHOOK, hasWorker: true },
};

const entry = (name: string, setting: Setting): Entry => ({ name, input: caseFor(name, setting) });

export const ENTRIES: Entry[] = [
  ...TWINS.flatMap(([defectClass, name, exposedBy, both = {}, brokenOnly]) => [
    { ...entry(`${name}/broken`, { ...both, ...brokenOnly }), defectClass, exposedBy },
    { ...entry(`${name}/repaired`, both), defectClass },
  ]),
  ...Object.entries(TEMPTING).map(([name, setting]) => entry(name, setting)),
];
