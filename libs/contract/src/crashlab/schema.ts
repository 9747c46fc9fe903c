import * as v from 'valibot';
import { choice, dictionary, expected, formatVersion, list } from '../case/fields.js';

/** CrashLab's formats. It ignores unknown keys everywhere but in `recovery`, and so does this. */

const string = v.string(expected('text'));
const signed = v.pipe(
  v.union([v.number(), v.pipe(v.string(), v.decimal('expected a number.'))], expected('a number')),
  v.transform(Number),
);
const number = v.pipe(signed, v.minValue(0, 'must not be negative.'));
const count = v.pipe(number, v.integer('expected a whole number.'));
const scalar = v.union([v.string(), v.number(), v.boolean(), v.null()], expected('text, a number or a boolean'));
const maybe = v.optional;

const object = <const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.ObjectSchema<Entries, v.ErrorMessage<v.ObjectIssue>> =>
  v.object(entries, (issue) => (issue.expected === 'Object' ? expected('an object')(issue) : 'is missing. Add it.'));

const selector = string;
const counting = { selector, text: maybe(string), min: maybe(count), max: maybe(count) };
const holding = { selector, empty: maybe(v.boolean()), equals: maybe(string) };
const condition = v.variant(
  'kind',
  [object({ kind: v.literal('count'), ...counting }), object({ kind: v.literal('value'), ...holding })],
  'expected a condition of kind "count" or "value".',
);
export type TheirCondition = v.InferOutput<typeof condition>;

const action = <const Names extends string[], const Entries extends v.ObjectEntries>(names: Names, entries: Entries) =>
  object({ action: v.picklist(names), timeout: maybe(number), ...entries });

const step = v.variant(
  'action',
  [
    action(['goto'], { path: maybe(string, '/') }),
    action(['reload', 'wait_for_fault', 'restart_app'], {}),
    action(['click', 'check', 'uncheck', 'wait_for_selector'], { selector }),
    action(['fill', 'select_option'], { selector, value: string }),
    action(['press'], { selector, key: string }),
    action(['wait_for_text'], { text: string }),
    action(['wait_for_url'], { pattern: string }),
    action(['wait_for_count'], counting),
    action(['wait_for_value'], holding),
    action(['wait_for_any'], { conditions: list(condition) }),
    action(['wait_for_load_state'], { state: choice(['load', 'domcontentloaded', 'networkidle']) }),
    action(['wait_for_timeout'], { ms: count }),
    action(['text'], { selector, as: maybe(string, 'text') }),
    action(['screenshot'], { as: maybe(string, 'shot') }),
  ],
  ({ received }) => `${received} is not one of CrashLab's actions. Mend it.`,
);
export type TheirStep = v.InferOutput<typeof step>;

const journey = v.pipe(list(step), v.minLength(1, 'is empty. List the steps.'));

const state = v.pipe(
  object({
    expect: count,
    mode: maybe(choice(['http', 'sqlite']), 'http'),
    db: maybe(string),
    table: maybe(string, 'orders'),
    where: maybe(string),
    url: maybe(string),
    path: maybe(string),
    record_fields: maybe(dictionary(scalar)),
    request_fields: maybe(dictionary(string)),
  }),
  v.check(
    ({ mode, db, url, path }) => Boolean(mode === 'sqlite' ? db : url && path),
    'needs db with mode "sqlite", or url and path with mode "http". Add them.',
  ),
);
export type TheirState = v.InferOutput<typeof state>;

const request = object({ path: string, method: maybe(string, 'POST'), json: maybe(v.unknown()), body: maybe(string) });

const app = object({
  base_url: maybe(string),
  reset_url: maybe(string),
  start: maybe(
    object({
      command: v.union([string, v.array(string)], expected('a command')),
      cwd: maybe(string, '.'),
      python: maybe(string),
      env: maybe(dictionary(scalar), {}),
      port: maybe(count),
      base_url: maybe(string),
      health_path: maybe(string, '/'),
      ready_timeout: maybe(number, 30),
      setup: maybe(list(request), []),
    }),
  ),
});
export type TheirApp = v.InferOutput<typeof app>;

const recovery = v.pipe(
  v.strictObject(
    {
      mode: maybe(choice(['retry', 'reconcile']), 'retry'),
      success_statuses: maybe(list(count)),
      identity_headers: maybe(list(string)),
      response_id_path: maybe(string),
      record_id_field: maybe(string),
      route: maybe(string),
      initial_field: maybe(string),
      query_parameter: maybe(string),
    },
    "is not a key of CrashLab's recovery. Remove it.",
  ),
  v.check(
    (given) => (given.response_id_path === undefined) === (given.record_id_field === undefined),
    'needs both response_id_path and record_id_field, or neither.',
  ),
  v.check(
    ({ mode, route, initial_field, query_parameter }) =>
      mode === 'retry' || Boolean(route && initial_field && query_parameter),
    'needs route, initial_field and query_parameter to reconcile. Add them.',
  ),
);

export const TheirCaseSchema = object({
  id: string,
  app,
  journey,
  state,
  fault: maybe(
    object({
      route: string,
      method: maybe(
        v.picklist(['POST', 'PUT', 'PATCH', 'DELETE'], 'Onceover faults writes: expected POST, PUT, PATCH or DELETE.'),
      ),
      occurrence: maybe(v.picklist([1, '1'], 'must be 1.')),
      mode: choice(['prevent_before_delivery', 'suppress_after_upstream']),
    }),
  ),
  recovery: maybe(recovery),
  control: maybe(object({ journey, state })),
  recovery_campaign: maybe(list(choice(['before_delivery', 'after_commit', 'restart_after_commit']))),
  setup_required: maybe(string),
});
export type TheirCase = v.InferOutput<typeof TheirCaseSchema>;

const assertions = list(
  v.variant(
    'source',
    [
      object({ source: v.literal('sqlite'), query: string, equals: signed }),
      object({ source: v.literal('responses'), status: count, equals: count }),
    ],
    'expected the source "sqlite" or "responses".',
  ),
);
export type TheirAssertion = v.InferOutput<typeof assertions>[number];

export const TheirContentionSchema = object({
  schema_version: formatVersion('version'),
  id: string,
  app: object({ base_url: string, reset_url: string }),
  state: object({ db: string }),
  timeout_seconds: maybe(number, 5),
  allowed_statuses: list(count),
  fault: object({ requests: list(request), required_response_fields: maybe(dictionary(scalar)) }),
  baseline: assertions,
  invariants: assertions,
  control: object({ requests: list(request), invariants: assertions }),
});
export type TheirContention = v.InferOutput<typeof TheirContentionSchema>;
