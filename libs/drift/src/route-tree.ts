import { emptyEndpoint, isSuccess, mergeEndpoints, type Endpoint } from './endpoint.js';
import { looksLikeId, namesIn } from './identifiers.js';
import { isObject, segmentsOf, type Sample } from './sample.js';
import { absentFrom, type Shape } from './shape.js';

/** One position in the paths of an upstream. */
export interface RouteNode {
  literals: Map<string, RouteNode>;
  parameter?: RouteNode;
  /** Every segment here that is not yet a literal is the parameter. */
  open?: boolean;
  /** The user named this literal, so it is never folded. */
  pinned?: boolean;
  endpoints: Map<string, Endpoint>;
}

const LOOKALIKES = 6;
const MOST_LITERALS = 100;
const MOST_NAMES = 20_000;
const MOST_SEGMENTS = 24;
const MOST_NODES = 5000;
const ENVELOPE_KEY = /^(?:_embedded|content|data|docs|entries|hits|items|list|payload|records|results?|rows|values?)$/i;

const emptyNode = (): RouteNode => ({ literals: new Map(), endpoints: new Map() });

function absorb(into: RouteNode, from: RouteNode): RouteNode {
  for (const [method, endpoint] of from.endpoints) mergeEndpoints(endpointAt(into, method), endpoint);
  for (const [word, child] of from.literals)
    into.literals.set(word, absorb(into.literals.get(word) ?? emptyNode(), child));
  if (from.parameter) into.parameter = absorb(into.parameter ?? emptyNode(), from.parameter);
  into.open ||= from.open;
  into.pinned ||= from.pinned;
  return into;
}

/** Makes these literals values of the parameter, with all that was learned under them. */
function fold(node: RouteNode, words: Iterable<string>): RouteNode {
  node.parameter ??= emptyNode();
  for (const word of [...words]) {
    const child = node.literals.get(word);
    if (!child || child.pinned) continue;
    absorb(node.parameter, child);
    node.literals.delete(word);
  }
  return node.parameter;
}

export function endpointAt(node: RouteNode, method: string): Endpoint {
  if (!node.endpoints.has(method)) node.endpoints.set(method, emptyEndpoint());
  return node.endpoints.get(method)!;
}

/** Literals win over the parameter. */
export function find(node: RouteNode | undefined, segments: string[]): RouteNode | undefined {
  if (!node || segments.length === 0) return node?.endpoints.size ? node : undefined;
  const rest = segments.slice(1);
  return find(node.literals.get(segments[0]!), rest) ?? find(node.parameter, rest);
}

/** Whether a route answers this method with a record like this one. */
function answersLike(node: RouteNode | undefined, { method, status, reply }: Sample): boolean {
  return isRecordLike(node?.endpoints.get(method)?.replies.get(String(status))?.shape, reply?.json);
}

function isRecordLike(shape: Shape | undefined, json: unknown): boolean {
  const fields = shape?.fields;
  if (!fields || !isObject(json)) return false;
  const keys = Object.keys(json);
  const hasSameKeys =
    keys.every((key) => fields.has(key)) && absentFrom(json, fields).every((key) => fields.get(key)!.absent > 0);
  if (!hasSameKeys) return false;
  // Every route of an API may use one envelope, so what is in it decides.
  const wrapped =
    'id' in json ? undefined : keys.find((key) => ENVELOPE_KEY.test(key) && typeof json[key] === 'object');
  // `{ ok: true }` is the answer of too many different routes.
  return wrapped ? isRecordLike(fields.get(wrapped)!.shape, json[wrapped]) : keys.length > 2;
}

export function endpointsUnder(node: RouteNode, found: Endpoint[] = []): Endpoint[] {
  found.push(...node.endpoints.values());
  for (const child of node.literals.values()) endpointsUnder(child, found);
  return node.parameter ? endpointsUnder(node.parameter, found) : found;
}

const sizeOf = (node: RouteNode): number =>
  [...node.literals.values()].reduce(
    (sum, child) => sum + sizeOf(child),
    1 + (node.parameter ? sizeOf(node.parameter) : 0),
  );

/** Decides which segments are parameters: by their look, by replies that name them, and by siblings that answer alike. */
export class RouteTree {
  /** Values by which replies have named records, and paths that proved to end in a parameter. They are data, so they are not saved. */
  readonly #names: Set<string>;
  #size: number;

  constructor(
    readonly root: RouteNode = emptyNode(),
    earlier?: RouteTree,
  ) {
    this.#names = earlier ? earlier.#names : new Set();
    this.#size = sizeOf(root);
  }

  /** The sample's node, made if need be. A refusal makes none, since anyone can ask for any path. */
  place(sample: Sample): RouteNode | undefined {
    const segments = segmentsOf(sample.path);
    const isRefusal = sample.status >= 400;
    if (isRefusal || segments.length > MOST_SEGMENTS) return find(this.root, segments);
    if (this.#size >= MOST_NODES && (this.#size = sizeOf(this.root)) >= MOST_NODES) return find(this.root, segments);

    const named = isSuccess(sample.status) ? namesIn(sample.reply?.json) : [];
    if (this.#names.size > MOST_NAMES) this.#names.clear();
    for (const name of named) this.#names.add(name);
    // A list names its items, and one of those may well be called like the list.
    const echoed = Array.isArray(sample.reply?.json) ? [] : named;
    return segments.reduce((node, _, index) => this.#step(node, segments, index, sample, echoed), this.root);
  }

  #step(node: RouteNode, segments: string[], index: number, sample: Sample, echoed: string[]): RouteNode {
    const word = segments[index]!;
    const literal = node.literals.get(word);
    if (literal?.pinned) return literal;
    if (index > 0 && echoed.includes(word)) return this.#fold(node, [word]);
    if (literal) return literal;
    // A reply with no body cannot name its record, so a name from an earlier reply has to do.
    const isNamed = (node.parameter || (index > 0 && sample.reply?.mediaType === '')) && this.#names.has(word);
    if (node.open || isNamed || looksLikeId(word)) return this.#fold(node, []);

    const rest = segments.slice(index + 1);
    const parent = `/${segments.slice(0, index).join('/')}/`;
    // Remembered, or a reply that drifts would no longer look alike, and would found a route of its own.
    if (answersLike(find(node.parameter, rest), sample)) this.#names.add(parent + word);
    if (node.parameter && this.#names.has(parent + word)) return node.parameter;
    const alike = [...node.literals].filter(([, sibling]) => answersLike(find(sibling, rest), sample));
    if (alike.length + 1 >= LOOKALIKES) {
      const words = [word, ...new Map(alike).keys()];
      for (const folded of words) this.#names.add(parent + folded);
      return fold(node, words);
    }
    if (node.literals.size >= MOST_LITERALS) return fold(Object.assign(node, { open: true }), []);
    this.#size++;
    return node.literals.set(word, emptyNode()).get(word)!;
  }

  #fold(node: RouteNode, words: string[]): RouteNode {
    if (words.length === 0 && node.parameter) return node.parameter;
    if (!node.parameter) this.#size++;
    // Siblings that came before the parameter was known are regrouped with it.
    const named = node.parameter ? [] : [...node.literals.keys()].filter((word) => this.#names.has(word));
    return fold(node, [...words, ...named]);
  }

  /** Takes a template such as `/posts/{slug}` as true, for what is recorded too. */
  declare(template: string): void {
    segmentsOf(template).reduce((node, word) => {
      if (word.startsWith('{')) return fold(Object.assign(node, { open: true }), node.literals.keys());
      if (!node.literals.has(word)) node.literals.set(word, emptyNode());
      return Object.assign(node.literals.get(word)!, { pinned: true });
    }, this.root);
  }
}

/** Every node with its template. A parameter is named after the word before it, and no name repeats in a path. */
export function* templates(node: RouteNode, prefix = ''): Generator<[template: string, node: RouteNode]> {
  yield [prefix || '/', node];
  for (const word of [...node.literals.keys()].sort())
    yield* templates(node.literals.get(word)!, `${prefix}/${word.replace(/[{}]/g, encodeURIComponent)}`);
  if (!node.parameter) return;
  const noun = /\/([a-z]+)$/i
    .exec(prefix)?.[1]
    ?.replace(/ies$/, 'y')
    .replace(/(?<=ch|ss)es$|(?<![su])s$/, '');
  const stem = noun ? `${noun}Id` : 'id';
  let name = stem;
  for (let count = 2; prefix.includes(`{${name}}`); count++) name = stem + count;
  yield* templates(node.parameter, `${prefix}/{${name}}`);
}
