import { compare, ENOUGH } from './compare.js';
import { finding, isDrift, type Finding } from './finding.js';
import { acceptPace, mergePaces, type Pace } from './latency.js';
import { isJsonType, type Content, type Sample } from './sample.js';
import { emptyShape, learn, mergeShapes, type MayKeep, type Shape } from './shape.js';
import { viewOf } from './views.js';

/** The bodies seen in one direction, under one status. */
export interface Bodies {
  count: number;
  /** The empty text stands for no body. */
  mediaTypes: string[];
  shape?: Shape;
}

/** One method on one route template. */
export interface Endpoint extends Pace {
  /** By status, and then by view if there is one: `200`, `200 5d1c07ab`. */
  replies: Map<string, Bodies>;
  /** Replies that drifted. They join `replies` only when the user accepts them. */
  drifted: Map<string, Bodies>;
  request?: Bodies;
  query: string[];
  auth: string[];
  accepted: boolean;
}

const MOST_NAMES = 50;
const MOST_VIEWS = 300;

export const emptyEndpoint = (): Endpoint => ({
  replies: new Map(),
  drifted: new Map(),
  query: [],
  auth: [],
  latencies: [],
  accepted: false,
});

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

export const samplesOf = (replies: Endpoint['replies']): number =>
  [...replies.values()].reduce((sum, { count }) => sum + count, 0);

/** The bodies under each status, with its views taken together. */
export function byStatus({ replies }: Endpoint): Map<number, Bodies> {
  const merged = new Map<number, Bodies>();
  for (const [key, bodies] of replies) merged.set(parseInt(key), mergeBodies(merged.get(parseInt(key)), bodies)!);
  return merged;
}

export const statusesOf = ({ replies }: Endpoint): number[] => [
  ...new Set([...replies.keys()].map((key) => parseInt(key))),
];

export function replyKeyOf(sample: Sample): string {
  const view = isSuccess(sample.status) && viewOf(sample);
  return view ? `${sample.status} ${view}` : String(sample.status);
}

const union = (one: string[], other: string[]): string[] => [...new Set([...one, ...other])].slice(0, MOST_NAMES);

function learnBody(known: Bodies | undefined, content: Content | undefined, mayKeep: MayKeep): Bodies {
  const bodies = known ?? { count: 0, mediaTypes: [] };
  bodies.count++;
  if (!content) return bodies;
  if (!bodies.mediaTypes.includes(content.mediaType)) bodies.mediaTypes = union(bodies.mediaTypes, [content.mediaType]);
  if (content.json !== undefined) learn((bodies.shape ??= emptyShape()), content.json, mayKeep);
  return bodies;
}

export function auditBodies(
  endpoint: Endpoint,
  key: string,
  { status, reply, request }: Sample,
  mayKeep: MayKeep,
): Finding[] {
  const known = endpoint.replies.get(key);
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

export function teach(endpoint: Endpoint, key: string, sample: Sample, hasDrifted: boolean, mayKeep: MayKeep): void {
  const replies = hasDrifted ? endpoint.drifted : endpoint.replies;
  const known = replies.get(key);
  if (known || replies.size < MOST_VIEWS || key === String(sample.status))
    replies.set(key, learnBody(known, sample.reply, mayKeep));
  if (!isSuccess(sample.status)) return;
  endpoint.request = learnBody(endpoint.request, sample.request, mayKeep);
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
  for (const [key, bodies] of from) into.set(key, mergeBodies(into.get(key), bodies)!);
}

export function mergeEndpoints(into: Endpoint, from: Endpoint): void {
  mergeReplies(into.replies, from.replies);
  mergeReplies(into.drifted, from.drifted);
  into.request = mergeBodies(into.request, from.request);
  into.query = union(into.query, from.query);
  into.auth = union(into.auth, from.auth);
  mergePaces(into, from);
  into.accepted ||= from.accepted;
}

export function accept(endpoint: Endpoint): void {
  mergeReplies(endpoint.replies, endpoint.drifted);
  endpoint.drifted.clear();
  acceptPace(endpoint);
  endpoint.accepted = true;
}
