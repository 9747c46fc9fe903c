import { ENOUGH } from './compare.js';
import { accept, auditBodies, isSuccess, replyKeyOf, samplesOf, statusesOf, teach, type Endpoint } from './endpoint.js';
import { finding, isDrift, serverError, type Finding } from './finding.js';
import { auditLatency } from './latency.js';
import { endpointAt, endpointsUnder, find, RouteTree, templates, type RouteNode } from './route-tree.js';
import { segmentsOf, type Sample } from './sample.js';
import type { MayKeep } from './shape.js';

export interface AuditOptions {
  /** A reply slower than this gets a note. 0, the default, leaves only the comparison with the route's usual time. */
  latencyLimitMs?: number;
  /** Default: every key and enum word may be kept. */
  mayKeep?: MayKeep;
}

export interface Route {
  method: string;
  template: string;
  endpoint: Endpoint;
}

/** Format 1 had no views, and is read as it is. */
const FORMAT = 2;
const GONE = [404, 405, 410];
const MAP_KEYS = new Set(['literals', 'endpoints', 'replies', 'drifted', 'fields']);

/** What one upstream's traffic has taught. */
export class Contract {
  #tree = new RouteTree();
  readonly #endpoints = (): Endpoint[] => endpointsUnder(this.#tree.root);

  /** `saved` is what `save` gave. */
  constructor(saved?: string) {
    this.load(saved);
  }

  /** Replaces what was learned. The names that replies gave to records, which are never saved, are kept. */
  load(saved?: string): void {
    const revive = (key: string, value: unknown): unknown => (MAP_KEYS.has(key) ? new Map(value as []) : value);
    const { format = FORMAT, root } = JSON.parse(saved ?? '{}', revive) as { format?: number; root?: RouteNode };
    if (format > FORMAT) throw new Error(`The contract has format ${format}, and this version reads up to ${FORMAT}.`);
    this.#tree = new RouteTree(root, this.#tree);
  }

  save(): string {
    const flatten = (_: string, value: unknown): unknown => (value instanceof Map ? [...value] : value);
    return JSON.stringify({ format: FORMAT, root: this.#tree.root }, flatten);
  }

  /** Audits a sample, and learns from it. What drifted is set aside until it is accepted. */
  observe(sample: Sample, { latencyLimitMs = 0, mayKeep = () => true }: AuditOptions = {}): Finding[] {
    if (sample.status >= 500) return [serverError(sample.status)];
    const node = this.#tree.place(sample);
    const endpoint =
      node && (sample.status < 400 ? endpointAt(node, sample.method) : node.endpoints.get(sample.method));
    const slow = auditLatency(isSuccess(sample.status) ? endpoint : undefined, sample, latencyLimitMs, this.#endpoints);
    if (!endpoint) return slow;
    const key = replyKeyOf(sample);
    const findings = auditBodies(endpoint, key, sample, mayKeep);
    if (!endpoint.replies.has(key)) findings.unshift(...this.#auditStatus(endpoint, sample));
    teach(endpoint, key, sample, findings.some(isDrift), mayKeep);
    return [...findings, ...slow];
  }

  #auditStatus(endpoint: Endpoint, { status, path }: Sample): Finding[] {
    const statuses = statusesOf(endpoint);
    if (statuses.includes(status) || samplesOf(endpoint.replies) < (endpoint.accepted ? 1 : ENOUGH.forRule)) return [];
    const isGone = GONE.includes(status) && statuses.some(isSuccess) && this.#isPermanent(path);
    const expected = statuses.join(' or ');
    return [finding(isGone ? 'route_gone' : 'new_status', isGone ? 'high' : 'note', '$status', expected, `${status}`)];
  }

  /** A path with a parameter, or one that clients delete, may rightly not be found. */
  #isPermanent(path: string): boolean {
    let node: RouteNode | undefined = this.#tree.root;
    return segmentsOf(path).every((word) => (node = node?.literals.get(word)) && !node.endpoints.has('DELETE'));
  }

  /** `filter` is text, in any case, to find in `METHOD /template`. */
  routes(filter = ''): Route[] {
    return [...templates(this.#tree.root)]
      .flatMap(([template, { endpoints }]) =>
        [...endpoints].map(([method, endpoint]) => ({ method, template, endpoint })),
      )
      .filter(({ method, template }) => `${method} ${template}`.toLowerCase().includes(filter.toLowerCase()));
  }

  endpointFor(method: string, path: string): Endpoint | undefined {
    return find(this.#tree.root, segmentsOf(path))?.endpoints.get(method);
  }

  /** Makes all that was seen on these routes, drift included, their baseline. */
  accept(filter?: string): Route[] {
    const routes = this.routes(filter);
    for (const { endpoint } of routes) accept(endpoint);
    return routes;
  }

  /** Drops the baselines of these routes, so that they are learned afresh. */
  forget(filter?: string): void {
    const forgotten = new Set(this.routes(filter).map(({ endpoint }) => endpoint));
    for (const [, { endpoints }] of templates(this.#tree.root))
      for (const [method, endpoint] of endpoints) if (forgotten.has(endpoint)) endpoints.delete(method);
  }

  declareRoute(template: string): void {
    this.#tree.declare(template);
  }
}
