import {
  headerOf,
  isWriteMethod,
  OnceoverError,
  parseJson,
  pathOf,
  type Capture,
  type StepInput,
} from '@onceover/contract';
import { isObject, looksLikeId, mediaTypeOf } from '@onceover/drift';
import { isMasked, replaceMasks, unquoteNumbers, type Place, type Trace } from '@onceover/recorder/recording';
import { issuesSecrets, NUMBER_MARK } from '@onceover/redact';
import { boundsOf, unusedName, type Journey, type Variables } from './journey.js';
import { isIdName, offersOf, type Offer } from './reply-values.js';

/** What a client or a browser adds by itself. Cookies come from the replies of the run. */
const AUTOMATIC =
  /^(?:host|cookie|connection|content-(?:length|encoding)|transfer-encoding|expect|accept-.*|user-agent|sec-.*|priority|pragma|cache-control|dnt|if-(?:none-match|modified-since)|upgrade-.*)$/i;
const INTENT = /idempoten|request[-_]?id/i;
const RESERVED = ['port', 'data', 'url', 'intent', 'sink', 'smtp_port'];

interface Call {
  trace: Trace;
  request: Record<string, unknown>;
  capture: Record<string, Capture>;
}

/** Replaces what a request took from earlier replies with captures of it. */
class Carrier {
  readonly #offers: (Offer & { call: Call; as?: string })[] = [];
  readonly #intents: string[] = [];
  /** What the client sent of its own accord. A reply that repeats it did not give it out. */
  readonly #own = new Set<string>();

  constructor(readonly variables: Variables) {}

  learn(call: Call, trace: Trace): void {
    // Latest first, and within a reply the shallowest first.
    const offers = offersOf(trace).sort((one, other) => one.about.split('.').length - other.about.split('.').length);
    this.#offers.unshift(...offers.filter(({ value }) => !this.#own.has(value)).map((offer) => ({ ...offer, call })));
  }

  #captured(value: string, hint: string): string | undefined {
    const noun = hint.toLowerCase().replace(/_?ids?$|e?s$/, '');
    const same = this.#offers.filter((offer) => offer.value === value);
    // Small ids repeat across kinds of record, so the name counts. A write's reply is the surest source of a new id.
    const score = ({ about, call }: (typeof same)[number]): number =>
      2 * Number(noun !== '' && about.includes(noun)) + Number(isWriteMethod(call.trace.method));
    const [offer] = same.sort((one, other) => score(other) - score(one));
    if (!offer || (/^\d{1,3}$/.test(value) && noun !== '' && score(offer) < 2)) return undefined;
    const taken = [...RESERVED, ...this.#offers.flatMap(({ as }) => as ?? [])];
    offer.as ??= unusedName(offer.name.replace(/\W/g, '_').replace(/^(?=\d)/, '_'), taken);
    offer.call.capture[offer.as] = offer.source;
    return `{${offer.as}}`;
  }

  unmasked(text: string, place: Place, name?: string): string {
    return replaceMasks(
      text,
      place,
      (field, mask) => this.#captured(mask, '') ?? this.variables.placeholder(mask, name ?? field.split('.').at(-1)!),
    );
  }

  /** One value of a request, under this name. */
  value(text: string, name: string, mayBeId = isIdName(name)): string {
    if (isMasked(text)) return this.unmasked(text, { kind: 'url' }, name);
    const captured = mayBeId || text.length >= 8 ? this.#captured(text, name) : undefined;
    if (captured) return captured;
    if (text.length >= 4 && !/^\d+$/.test(text)) this.#own.add(text);
    if (!INTENT.test(name)) return text;
    if (!this.#intents.includes(text)) this.#intents.push(text);
    return this.#intents[0] === text ? '{intent}' : `{intent}-${this.#intents.indexOf(text)}`;
  }

  json(value: unknown, name = ''): unknown {
    if (Array.isArray(value)) return value.map((item) => this.json(item, name));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.json(item, key)]));
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    const carried = this.value(String(value), name);
    if (carried === String(value)) return value;
    return typeof value === 'number' ? carried + NUMBER_MARK : carried;
  }

  path(written: string): string {
    const segments = pathOf(written).split('/');
    const path = segments.map(
      (segment, index) => segment && this.value(segment, segments[index - 1] ?? '', looksLikeId(segment)),
    );
    const query = written.slice(pathOf(written).length);
    return (
      path.join('/') +
      query.replace(/([^?&=]+)=([^&]+)/g, (_, name: string, value: string) => `${name}=${this.value(value, name)}`)
    );
  }
}

const CARRIED_NUMBER = new RegExp(String.raw`"([^"]*\{[\w.-]+\}[\d.]*)${NUMBER_MARK}"`, 'g');

/** Under `json:` a capture keeps its type, but a variable is text. Only in a `body:` can that stand as a number. */
function jsonBody(json: unknown): object {
  const text = JSON.stringify(json);
  return [...text.matchAll(CARRIED_NUMBER)].some(([, number]) => number!.includes('{env.'))
    ? { body: text.replace(CARRIED_NUMBER, '$1') }
    : { json: JSON.parse(text.replace(CARRIED_NUMBER, '"$1"')) };
}

function bodyOf({ id, method, path, request: { headers, body } }: Trace, carrier: Carrier): object {
  if (body.size === 0) return {};
  if (body.cut || body.encoding)
    throw new OnceoverError(
      'unusable_trace',
      `The body of ${method} ${pathOf(path)} (${id}) is ${body.cut ? 'cut. Raise max_body_chars and record it again' : 'binary, which a case cannot hold. Filter it out'}.`,
    );
  const contentType = mediaTypeOf(headerOf(headers, 'content-type'));
  const fields = [...new URLSearchParams(body.text)];
  if (contentType.endsWith('urlencoded') && new Map(fields).size === fields.length)
    return { form: Object.fromEntries(fields.map(([name, value]) => [name, carrier.value(value, name)])) };
  // A long integer would be rounded, so such a body stays as text.
  const isJson =
    contentType.endsWith('json') && parseJson(body.text) !== undefined && !/[:,[]\s*-?\d{16}/.test(body.text);
  return isJson
    ? jsonBody(carrier.json(JSON.parse(body.text)))
    : { body: carrier.unmasked(unquoteNumbers(body.text).text, { kind: 'body', contentType }) };
}

function requestOf(trace: Trace, carrier: Carrier): Call['request'] {
  const body = bodyOf(trace, carrier);
  const isImplied = (name: string, value: string): boolean =>
    /^content-type$/i.test(name) ? !('body' in body) && /^application\/(?:json|x-www)/.test(value) : value === '*/*';
  const headers = trace.request.headers
    .filter(([name, value]) => !AUTOMATIC.test(name) && !isImplied(name, value))
    .map(([name, value]) => [
      name,
      /^(?:origin|referer)$/i.test(name) ? '{url}' : carrier.value(value, name, /^if-match$/i.test(name)),
    ]);
  return {
    method: trace.method,
    path: carrier.path(trace.path),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
    ...body,
  };
}

/** A write may hold a password for another reason, such as to lock a post with it. */
const grantsAccess = (trace: Trace): boolean =>
  issuesSecrets(trace.path) ||
  offersOf(trace).some(({ value }) => isMasked(value) && !trace.request.body.text.includes(value));

/** A journey of the writes among these traces, oldest first, and of the reads that they take values from. */
export function httpJourney(traces: Trace[], variables: Variables): Journey {
  const carrier = new Carrier(variables);
  const calls: Call[] = [];
  let redirect: { to: string; call: Call } | undefined;
  for (const trace of traces) {
    if (trace.chaosRule || trace.replayedFrom || trace.status < 200 || trace.status >= 400) continue;
    // A run follows redirects by itself, and captures from every reply on the way.
    const call =
      redirect?.to === pathOf(trace.path) ? redirect.call : { trace, request: requestOf(trace, carrier), capture: {} };
    if (call.trace === trace) calls.push(call);
    carrier.learn(call, trace);
    const location = trace.status >= 300 && headerOf(trace.response.headers, 'location');
    const base = trace.upstream + trace.path;
    redirect = location && URL.canParse(location, base) ? { to: new URL(location, base).pathname, call } : undefined;
  }
  const kept = calls.filter(({ trace, capture }) => isWriteMethod(trace.method) || Object.keys(capture).length > 0);
  const [start, end] = boundsOf(
    kept.map(({ trace, request: { json, form, body } }) => ({
      writes: isWriteMethod(trace.method),
      signsIn: JSON.stringify([json, form, body]).includes('{env.') && grantsAccess(trace),
    })),
  );
  const steps = kept.map(
    ({ request, capture }) =>
      ({ request: Object.keys(capture).length > 0 ? { ...request, capture } : request }) as StepInput,
  );
  return { before: steps.slice(0, start), journey: steps.slice(start, end) };
}
