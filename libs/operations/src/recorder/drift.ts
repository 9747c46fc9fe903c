import { messageOf, OnceoverError } from '@onceover/contract';
import { FINDING_KINDS, samplesOf, specAuditor, statusesOf, toOpenApi, usualLatency } from '@onceover/drift';
import { acceptBaseline, groupDrift, isMasked, sampleOf } from '@onceover/recorder/recording';
import type { DriftGroup, TraceFilter, TraceStore } from '@onceover/recorder/recording';
import type { Context } from '../operation.js';
import type { CheckInput, CheckResult, Summary } from './drift-declarations.js';
import { readOpenApi } from './files.js';
import { badInput, filterOf, originOf } from './inputs.js';
import { changeStore, lostRecords, withStore } from './store.js';

interface Routes {
  upstream?: string;
  route?: string;
}

const nothingRecorded = (): OnceoverError =>
  new OnceoverError('no_traffic', 'No such traffic has been recorded. Send some through "onceover proxy start" first.');

function upstreamsOf(store: TraceStore, typed?: string): string[] {
  const origin = originOf(typed);
  return store.contracts.upstreams().filter((known) => !origin || known === origin);
}

function oneUpstream(store: TraceStore, typed?: string): string {
  const [first, ...others] = upstreamsOf(store, typed);
  if (!first) throw nothingRecorded();
  if (others.length > 0) throw badInput('upstream', `name one of ${[first, ...others].join(', ')}.`);
  return first;
}

const storedDrift = (store: TraceStore, filter: TraceFilter): DriftGroup[] =>
  groupDrift(store, store.traces.each({ ...filter, drifted: true }), ({ findings }) => findings);

export const summary = ({ upstream: typed, route: wanted = '' }: Routes): Promise<Summary> =>
  withStore((store) => ({
    routes: upstreamsOf(store, typed).flatMap((upstream) =>
      store.contracts
        .read(upstream)
        .routes(wanted)
        .map(({ method, template, endpoint }) => ({
          upstream,
          method,
          route: template,
          statuses: statusesOf(endpoint).sort(),
          samples: samplesOf(endpoint.replies),
          accepted: endpoint.accepted,
          latencyMs: usualLatency(endpoint),
        })),
    ),
    findings: storedDrift(store, { upstream: originOf(typed) }).filter(({ method, route }) =>
      `${method} ${route}`.toLowerCase().includes(wanted.toLowerCase()),
    ),
  }));

export const accept = (input: Routes & { relearn: boolean }): Promise<{ routes: number; traces: number }> =>
  changeStore((store) => {
    const settled = acceptBaseline(store, { ...input, upstream: originOf(input.upstream) });
    if (input.route && settled.routes === 0)
      throw badInput('route', `no learned route has "${input.route}" in it. "onceover drift" lists them.`);
    return settled;
  });

export const declareRoute = ({
  template,
  upstream,
}: {
  template: string;
  upstream?: string;
}): Promise<{ routes: string[] }> =>
  changeStore((store) =>
    store.write(() => {
      const contract = store.contracts.edit(oneUpstream(store, upstream));
      contract.declareRoute(template);
      store.contracts.save();
      return { routes: contract.routes().map((route) => `${route.method} ${route.template}`) };
    }),
  );

export const openapi = ({ upstream, route }: Routes): Promise<object> =>
  withStore((store) => {
    const origin = oneUpstream(store, upstream);
    return toOpenApi(origin, store.contracts.read(origin).routes(route));
  });

interface Checked {
  findings: DriftGroup[];
  checked: number;
  /** Replies whose stored body is cut, so that only their route and status were checked. */
  unread: number;
}

async function againstSpec(store: TraceStore, filter: TraceFilter, file: string, context: Context): Promise<Checked> {
  if (context.caller !== 'person')
    throw new OnceoverError('forbidden', 'Only a person may name a file. Leave out openapi.');
  const document = await readOpenApi(file, context.cwd);
  const unusable = (error: unknown): never => {
    throw badInput(file, `is not an OpenAPI 3 file that can be used. ${messageOf(error)}`);
  };
  const audit = await specAuditor(document, isMasked).catch(unusable);
  const counts = { checked: 0, unread: 0 };
  const findings = groupDrift(store, store.traces.each(filter), (trace) => {
    const sample = sampleOf(trace);
    if (!sample) return [];
    counts.checked++;
    if (trace.response.body.cut) counts.unread++;
    try {
      return audit(sample);
    } catch (error) {
      return unusable(error);
    }
  });
  return { findings, ...counts };
}

/** A check of no traffic, or of a recording with holes in it, proves nothing and does not pass. */
export const check = ({ openapi: file, ignore, ...filters }: CheckInput, context: Context): Promise<CheckResult> =>
  withStore(async (store, running) => {
    const unknown = ignore.find((kind) => !(FINDING_KINDS as readonly string[]).includes(kind));
    if (unknown) throw badInput('ignore', `"${unknown}" is not one of ${FINDING_KINDS.join(', ')}.`);
    const filter = filterOf(filters);
    const result: Checked = file
      ? await againstSpec(store, filter, file, context)
      : { findings: storedDrift(store, filter), checked: store.traces.count(filter), unread: 0 };
    if (result.checked === 0) throw nothingRecorded();
    const findings = result.findings.filter(({ kind }) => !ignore.includes(kind));
    const lost = lostRecords(store, running);
    return { ...result, ok: findings.length === 0 && lost === 0, lost, findings };
  });
