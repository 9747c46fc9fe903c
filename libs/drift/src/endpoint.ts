import { compare, ENOUGH } from './compare.js';
import { finding, isDrift, type Finding } from './finding.js';
import { isJsonType, type Content, type Sample } from './sample.js';
import { emptyShape, learn, mergeShapes, type MayKeep, type Shape } from './shape.js';

/** The bodies seen in one direction, under one status. */
export interface Bodies {
  count: number;
  /** The empty text stands for no body. */
  mediaTypes: string[];
  shape?: Shape;
}

/** One method on one route template. */
export interface Endpoint {
  replies: Map<string, Bodies>;
  /** Replies that drifted. They join `replies` only when the user accepts them. */
  drifted: Map<string, Bodies>;
  request?: Bodies;
  query: string[];
  auth: string[];
  latencies: number[];
  /** How many of the latest replies were unusually slow. */
  slowRun: number;
  accepted: boolean;
}

const SLOWER = { times: 4, byMs: 200, running: 3 };
const LATENCY_SAMPLES = 31;
const MOST_NAMES = 50;

export const emptyEndpoint = (): Endpoint => ({
  replies: new Map(),
  drifted: new Map(),
  query: [],
  auth: [],
  latencies: [],
  slowRun: 0,
  accepted: false,
});

export const isSuccess = (status: number | string): boolean => Number(status) >= 200 && Number(status) < 300;

export const samplesOf = (replies: Endpoint['replies']): number =>
  [...replies.values()].reduce((sum, { count }) => sum + count, 0);

/** The median, which a slow first call does not skew. */
export const usualLatency = ({ latencies }: Endpoint): number | undefined =>
  latencies.toSorted((a, b) => a - b)[latencies.length >> 1];

const union = (one: string[], other: string[]): string[] => [...new Set([...one, ...other])].slice(0, MOST_NAMES);

function learnBody(known: Bodies | undefined, content: Content | undefined, mayKeep: MayKeep): Bodies {
  const bodies = known ?? { count: 0, mediaTypes: [] };
  bodies.count++;
  if (!content) return bodies;
  if (!bodies.mediaTypes.includes(content.mediaType)) bodies.mediaTypes = union(bodies.mediaTypes, [content.mediaType]);
  if (content.json !== undefined) learn((bodies.shape ??= emptyShape()), content.json, mayKeep);
  return bodies;
}

export function auditBodies(endpoint: Endpoint, { status, reply, request }: Sample, mayKeep: MayKeep): Finding[] {
  const known = endpoint.replies.get(String(status));
  if (!isSuccess(status) || !reply) return [];
  if (reply.broken) return [finding('unexpected_body', 'high', '$body', 'JSON', 'JSON that does not parse')];
  if (!known) return [];
  const isSettled = endpoint.accepted || known.count >= ENOUGH.forType;
  if (isSettled && known.shape && known.mediaTypes.every(isJsonType) && !isJsonType(reply.mediaType))
    return [finding('unexpected_body', 'high', '$body', known.mediaTypes.join(' or '), reply.mediaType || 'nothing')];
  const against = (shape?: Shape, json?: unknown): Finding[] =>
    shape && json !== undefined ? compare(shape, json, endpoint.accepted, mayKeep) : [];
  // A client may send what it likes, so a change on its side is only a note.
  const sent = against(endpoint.request?.shape, request?.json)
    .filter(isDrift)
    .map(({ field, expected, actual }) => finding('request_changed', 'note', `request ${field}`, expected, actual));
  return [...against(known.shape, reply.json), ...sent];
}

/**
 * Healthy services have slow routes and slow moments, and those are notes. A regression is far slower than the route's
 * usual time, and is over the limit too, or happens three times running.
 */
export function auditLatency(endpoint: Endpoint | undefined, latencyMs: number, limitMs: number): Finding[] {
  const isOverLimit = limitMs > 0 && latencyMs > limitMs;
  const hasUsual =
    endpoint && latencyMs > SLOWER.byMs && endpoint.latencies.length >= (endpoint.accepted ? 1 : ENOUGH.forType);
  const usual = hasUsual ? usualLatency(endpoint)! : Infinity;
  const isUnusual = latencyMs > Math.max(SLOWER.times * usual, usual + SLOWER.byMs);
  if (endpoint) endpoint.slowRun = isUnusual ? endpoint.slowRun + 1 : 0;
  if (!isOverLimit && !isUnusual) return [];
  const severity = isUnusual && (isOverLimit || endpoint!.slowRun >= SLOWER.running) ? 'medium' : 'note';
  const expected = isUnusual ? `about ${Math.round(usual)} ms` : `at most ${limitMs} ms`;
  return [finding('latency_regression', severity, '$latency_ms', expected, `${Math.round(latencyMs)} ms`)];
}

export function teach(endpoint: Endpoint, sample: Sample, hasDrifted: boolean, mayKeep: MayKeep): void {
  const replies = hasDrifted ? endpoint.drifted : endpoint.replies;
  const status = String(sample.status);
  replies.set(status, learnBody(replies.get(status), sample.reply, mayKeep));
  if (!isSuccess(status)) return;
  endpoint.request = learnBody(endpoint.request, sample.request, mayKeep);
  if (sample.latencyMs !== undefined && endpoint.latencies.length < LATENCY_SAMPLES)
    endpoint.latencies.push(sample.latencyMs);
  if (sample.auth && !endpoint.auth.includes(sample.auth)) endpoint.auth = union(endpoint.auth, [sample.auth]);
  if (sample.path.includes('?'))
    endpoint.query = union(endpoint.query, sample.path.match(/(?<=[?&])[\w.[\]-]{1,64}(?==)/g) ?? []);
}

function mergeBodies(one: Bodies | undefined, other: Bodies | undefined): Bodies | undefined {
  if (!one || !other) return one ?? other;
  return {
    count: one.count + other.count,
    mediaTypes: union(one.mediaTypes, other.mediaTypes),
    shape: mergeShapes(one.shape, other.shape),
  };
}

function mergeReplies(into: Endpoint['replies'], from: Endpoint['replies']): void {
  for (const [status, bodies] of from) into.set(status, mergeBodies(into.get(status), bodies)!);
}

export function mergeEndpoints(into: Endpoint, from: Endpoint): void {
  mergeReplies(into.replies, from.replies);
  mergeReplies(into.drifted, from.drifted);
  into.request = mergeBodies(into.request, from.request);
  into.query = union(into.query, from.query);
  into.auth = union(into.auth, from.auth);
  into.latencies = [...into.latencies, ...from.latencies].slice(0, LATENCY_SAMPLES);
  into.accepted ||= from.accepted;
}

export function accept(endpoint: Endpoint): void {
  mergeReplies(endpoint.replies, endpoint.drifted);
  endpoint.drifted.clear();
  // A route that is slow now is accepted as slow.
  if (endpoint.slowRun > 0) endpoint.latencies = [];
  endpoint.accepted = true;
}
