import { digest } from '@onceover/contract';
import { isLoopback, type HeaderList } from '@onceover/recorder';
import {
  parseTarget,
  rebuild,
  replay,
  type Overrides,
  type ReplayReport,
  type Trace,
  type TraceStore,
} from '@onceover/recorder/recording';
import type { Context } from '../operation.js';
import { ApprovalWaived, requireApproval } from '../plans/approval.js';
import type { Plan } from '../plans/plan.js';
import type { ReplayInput } from './replay-declarations.js';
import { badInput, durationOf } from './inputs.js';
import { changeStore } from './store.js';

function headerOf(line: string): HeaderList[number] {
  const [, name, value] = /^([^\s:]+):([^]*)$/.exec(line) ?? [];
  if (!name) throw badInput('header', 'expected "Name: value".');
  return [name, value!.trim()];
}

function secretOf(pair: string): [field: string, value: string] {
  const [, field, variable] = /^(.+)=([A-Za-z_]\w*)$/.exec(pair) ?? [];
  if (!field) throw badInput('secrets', 'expected FIELD=VARIABLE, such as header.authorization=API_TOKEN.');
  const value = process.env[variable!];
  // It is not quoted: it may be the secret itself, typed in place of a name.
  if (!value) throw badInput('secrets', `the variable for ${field} is not set. Export it, and give its name.`);
  return [field, value];
}

const overridesOf = ({ header, body, secrets }: ReplayInput): Overrides => ({
  headers: header.map(headerOf),
  body,
  secrets: Object.fromEntries(secrets.map(secretOf)),
});

/** The digest covers the trace and every override, so nothing but this request can be sent under it. */
function planOf({ id, method, upstream, path }: Trace, { header, body, secrets }: ReplayInput): Plan {
  const changes = [
    ...header.map((line) => `header ${JSON.stringify(line)}`),
    ...(body === undefined ? [] : [`body ${JSON.stringify(body)}`]),
  ];
  const shown = {
    title: `Replay ${method} ${path}${changes.length > 0 ? `, with ${changes.join(', ')}` : ''}`,
    caseDigest: digest({ id, header, body: body ?? null, secrets }),
    folder: '',
    commands: [],
    variables: [],
    reads: secrets,
    targets: [upstream],
    stores: [],
  };
  return { digest: digest(shown), ...shown };
}

/** Reading the environment is always asked about: a variable could otherwise be sent where the caller can read it. */
const isAllowedLocally = (store: TraceStore, { upstream }: Trace, { secrets }: ReplayInput): boolean =>
  store.settings().allow_local_replay && isLoopback(new URL(upstream).hostname) && secrets.length === 0;

export const handle = (input: ReplayInput, context: Context): Promise<ReplayReport> =>
  changeStore(async (store) => {
    const trace = store.traces.get(input.id);
    const options = { ...overridesOf(input), timeoutMs: durationOf('timeout', input.timeout), signal: context.signal };
    // Nobody is asked to approve what would be refused.
    parseTarget(trace.upstream);
    rebuild(trace, options);
    if (context.caller !== 'person' && !isAllowedLocally(store, trace, input))
      await requireApproval(planOf(trace, input), input.approve, context);
    if (context.onlyPlan) throw new ApprovalWaived();
    return replay(store, input.id, options);
  });
