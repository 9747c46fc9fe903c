import type { CaseInput } from '../case/schema.js';
import type { FaultName } from '../fault-names.js';
import { splitJourney, toSteps } from './journey.js';
import { expand, fromFolder, toApp } from './launch.js';
import type { TheirCase, TheirState } from './schema.js';

type Store = ({ sqlite: string } | { http: string }) & { name?: string };
type Rows = Record<string, unknown>;

const storeOf = ({ mode, db, url }: TheirState, folder: string): Store =>
  mode === 'sqlite'
    ? { sqlite: fromFolder(expand(db!, folder), folder) }
    : { http: url!.replace(/^http:\/\/[^/]+/, '') };

const scopeOf = ({ mode, table, where, path }: TheirState): { table: string; where?: string } =>
  mode === 'sqlite' ? { table, where } : { table: path! };

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const sqlLiteral = (value: unknown): string =>
  typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(Number(value));

/** The control's rows that hold its fields. The unary plus drops a column's affinity, so that "5" is not 5. */
function scopeWithFields({ table, where, record_fields: fields = {} }: TheirState): Rows {
  const holds = Object.entries(fields).map(
    ([name, value]) => `+"${name.replaceAll('"', '""')}" = ${sqlLiteral(value)}`,
  );
  return { table, where: [...(where ? [`(${where})`] : []), ...holds].join(' AND ') };
}

function faultsOf({ fault, journey, recovery_campaign: campaign }: TheirCase): FaultName[] {
  if (!fault) return [];
  if (campaign) return campaign;
  if (fault.mode === 'prevent_before_delivery') return ['before_delivery'];
  return [journey.some(({ action }) => action === 'restart_app') ? 'restart_after_commit' : 'after_commit'];
}

interface Control {
  steps?: unknown[];
  stores: Store[];
  /** The count of the primary's scope, when the control shares it. */
  sharedCount?: number;
  rows: Rows[];
}

/** CrashLab resets before its control. Ours follows one clean journey, so it counts that one's rows too, or resets. */
function toControl({ control, state, app }: TheirCase, folder: string): Control {
  if (!control) return { stores: [], rows: [] };
  const theirs = control.state;
  const steps = toSteps(control.journey);
  const isSameStore = isSame(storeOf(theirs, folder), storeOf(state, folder));
  const isShared =
    isSameStore && isSame(scopeOf(theirs), scopeOf(state)) && isSame(theirs.record_fields, state.record_fields);
  const count = theirs.expect + (isShared ? state.expect : 0);
  const store = isSameStore ? undefined : 'control';
  const hasFields = theirs.mode === 'sqlite' && theirs.record_fields;
  const scopes = [...(isShared ? [] : [scopeOf(theirs)]), ...(hasFields ? [scopeWithFields(theirs)] : [])];
  const reset = app.reset_url && !isShared ? [{ request: { method: 'POST', path: app.reset_url } }] : [];
  return {
    steps: [...reset, ...steps],
    stores: isSameStore ? [] : [{ ...storeOf(theirs, folder), name: store }],
    sharedCount: isShared ? count : undefined,
    rows: scopes.map((scope) => ({ store, ...scope, control_count: count })),
  };
}

export function fromRecoveryCase(theirs: TheirCase, folder: string): CaseInput {
  const { app, state, recovery, fault } = theirs;
  const { before, journey, retry } = splitJourney(theirs.journey, fault !== undefined);
  const control = toControl(theirs, folder);
  const launch = toApp(app, folder);
  const setup = app.start?.setup ?? [];
  // CrashLab resets after its set-up requests, and we reset before ours.
  const reset = app.reset_url && setup.length > 0 ? [{ method: 'POST', path: app.reset_url }] : [];
  const primary = {
    ...scopeOf(state),
    count: state.expect,
    control_count: control.sharedCount,
    fields: state.record_fields,
    from_request: state.request_fields,
    from_reply: recovery?.record_id_field && { [recovery.record_id_field]: recovery.response_id_path },
  };
  return {
    name: theirs.id,
    setup_required: theirs.setup_required,
    app: reset.length > 0 ? { ...launch, reset: undefined } : launch,
    state: [storeOf(state, folder), ...control.stores],
    before: [...[...setup, ...reset].map((request) => ({ request })), ...before],
    journey,
    retry: retry.length > 0 ? retry : undefined,
    control: control.steps,
    faults: faultsOf(theirs),
    expect: {
      rows: [primary, ...control.rows],
      identity_headers: recovery?.identity_headers,
      status: recovery?.success_statuses,
      read_back:
        recovery?.mode === 'reconcile'
          ? {
              path: recovery.route!.replace(/^(\*+|https?:\/\/[^/]+)|[?*].*$/g, ''),
              field: recovery.initial_field,
              parameter: recovery.query_parameter,
            }
          : undefined,
    },
    timeout: '10s',
  } as CaseInput;
}
