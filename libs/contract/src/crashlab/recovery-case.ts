import type { CaseInput } from '../case/schema.js';
import type { FaultName } from '../faults.js';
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

function faultsOf({ fault, journey, recovery_campaign: campaign }: TheirCase): FaultName[] {
  if (!fault) return [];
  if (campaign) return campaign;
  if (fault.mode === 'prevent_before_delivery') return ['before_delivery'];
  return [journey.some(({ action }) => action === 'restart_app') ? 'restart_after_commit' : 'after_commit'];
}

/** CrashLab's control follows its journey and a reset, on the same page. So does ours. */
function withControl(
  { control, state, app }: TheirCase,
  primary: Rows,
  folder: string,
): { steps?: unknown[]; stores: Store[]; rows: Rows[] } {
  const store = storeOf(state, folder);
  if (!control) return { stores: [store], rows: [primary] };
  const theirs = control.state;
  const reset = app.reset_url ? [{ request: { method: 'POST', path: app.reset_url } }] : [];
  const steps = [...reset, ...toSteps(control.journey)];
  const checks = {
    control_count: theirs.expect,
    control_fields: theirs.record_fields,
    control_from_request: theirs.request_fields,
  };
  const own = { ...scopeOf(theirs), ...checks };
  if (!isSame(storeOf(theirs, folder), store))
    return {
      steps,
      stores: [store, { ...storeOf(theirs, folder), name: 'control' }],
      rows: [primary, { store: 'control', ...own }],
    };
  return {
    steps,
    stores: [store],
    rows: isSame(scopeOf(theirs), scopeOf(state)) ? [{ ...primary, ...checks }] : [primary, own],
  };
}

export function fromRecoveryCase(theirs: TheirCase, folder: string): CaseInput {
  const { app, state, recovery, fault } = theirs;
  const { before, journey, retry } = splitJourney(theirs.journey, fault !== undefined);
  const launch = toApp(app, folder);
  const setup = app.start?.setup ?? [];
  // CrashLab resets after its set-up requests, and we reset before ours.
  const reset = app.reset_url && setup.length > 0 ? [{ method: 'POST', path: app.reset_url }] : [];
  const primary = {
    ...scopeOf(state),
    count: state.expect,
    fields: state.record_fields,
    from_request: state.request_fields,
    from_reply: recovery?.record_id_field && { [recovery.record_id_field]: recovery.response_id_path },
  };
  const { steps: control, stores, rows } = withControl(theirs, primary, folder);
  return {
    name: theirs.id,
    setup_required: theirs.setup_required,
    app: reset.length > 0 ? { ...launch, reset: undefined } : launch,
    state: stores,
    before: [...[...setup, ...reset].map((request) => ({ request })), ...before],
    journey,
    retry: retry.length > 0 ? retry : undefined,
    control,
    faults: faultsOf(theirs),
    expect: {
      rows,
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
