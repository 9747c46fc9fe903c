import { contentOf, isDrift, type Finding, type Sample } from '@onceover/drift';
import { MASK } from '@onceover/redact';
import { headerValue } from '../proxy/headers.js';
import type { TraceStore } from './trace-store.js';
import type { Trace } from './trace.js';

export interface DriftGroup extends Finding {
  upstream: string;
  method: string;
  /** The route's template, or the path if it has none. */
  route: string;
  count: number;
  latestTrace: string;
}

/** A masked number is stored as text, so its type says nothing. */
export const isMasked = (value: unknown): boolean => typeof value === 'string' && MASK.test(value);

/** A stored trace as a sample. It has none if it was injected, and no reply if that is not stored whole. */
export function sampleOf({
  method,
  path,
  status,
  chaosRule,
  outcome,
  response: { headers, body },
}: Trace): Sample | undefined {
  if (chaosRule || status < 200) return undefined;
  const isWhole = outcome === 'complete' && !body.cut && method !== 'HEAD' && status !== 206;
  return {
    method,
    path,
    status,
    reply: isWhole ? contentOf(body.text, headerValue(headers, 'content-type')) : undefined,
  };
}

/** One line for each thing that drifted, however many traces show it. */
export function groupDrift(
  store: TraceStore,
  traces: Iterable<Trace>,
  findingsOf: (trace: Trace) => Finding[],
): DriftGroup[] {
  const routes = store.contracts.upstreams().flatMap((upstream) => store.contracts.read(upstream).routes());
  const templates = new Map(routes.map(({ endpoint, template }) => [endpoint, template]));
  const groups = new Map<string, DriftGroup>();
  for (const trace of traces) {
    const { id, upstream, method, path } = trace;
    for (const finding of findingsOf(trace).filter(isDrift)) {
      const endpoint = store.contracts.read(upstream).endpointFor(method, path);
      const route = (endpoint && templates.get(endpoint)) ?? path.split('?', 1)[0]!;
      const key = [upstream, method, route, finding.kind, finding.field].join(' ');
      groups.set(key, {
        upstream,
        method,
        route,
        ...finding,
        count: (groups.get(key)?.count ?? 0) + 1,
        latestTrace: id,
      });
    }
  }
  return [...groups.values()];
}

export interface Acceptance {
  upstream?: string;
  /** Text to find in `METHOD /template`. */
  route?: string;
  /** Drop the baseline and learn afresh, instead of widening it. */
  relearn?: boolean;
}

/** Makes what was seen the baseline. The traces keep their findings, but no longer count as drifted. */
export function acceptBaseline(
  store: TraceStore,
  { upstream, route, relearn }: Acceptance = {},
): { routes: number; traces: number } {
  return store.write(() => {
    store.contracts.release();
    const chosen = new Set<unknown>();
    const ids: string[] = [];
    for (const origin of upstream ? [upstream] : store.contracts.upstreams()) {
      const contract = store.contracts.edit(origin);
      for (const { endpoint } of contract.accept(route)) chosen.add(endpoint);
      for (const { id, method, path } of store.traces.each({ upstream: origin, drifted: true }))
        if (!route || chosen.has(contract.endpointFor(method, path))) ids.push(id);
      if (relearn) contract.forget(route);
    }
    store.traces.markAccepted(ids);
    store.contracts.save();
    return { routes: chosen.size, traces: ids.length };
  });
}
