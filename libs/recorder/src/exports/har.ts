import { STATUS_CODES } from 'node:http';
import type { BodyCopy } from '../proxy/body.js';
import { headerValue, withHeader, withoutHeader, type HeaderList } from '../proxy/headers.js';
import { RecorderError } from '../recorder-error.js';
import { wholeCopy, type Capture } from '../recording/capture.js';
import { firstIdAt, newTraceId, type Message, type Trace } from '../store/trace.js';

type Pairs = { name: string; value: string }[];

interface HarBody {
  text?: string;
  size?: number;
  mimeType?: string;
  encoding?: string;
  params?: Pairs;
  _encoding?: string;
  _cut?: boolean;
}

interface HarEntry {
  startedDateTime: string;
  time?: number;
  timings?: { wait?: number };
  request: { method: string; url: string; headers?: Pairs; postData?: HarBody; bodySize?: number };
  response: { status: number; headers?: Pairs; content?: HarBody };
  _chaosRule?: string;
  _outcome?: string;
}

const OUTCOMES: Trace['outcome'][] = ['complete', 'client_aborted', 'upstream_failed', 'injected'];

const named = (pairs: Iterable<[string, string]>): Pairs => [...pairs].map(([name, value]) => ({ name, value }));

const common = ({ headers, body }: Message): object => ({
  httpVersion: 'HTTP/1.1',
  cookies: [],
  headers: named(headers),
  headersSize: -1,
  bodySize: body.size,
});

const textOf = ({ headers, body }: Message): HarBody => ({
  mimeType: headerValue(headers, 'content-type') ?? '',
  text: body.text,
  _cut: body.cut,
});

export function toHarEntry({
  at,
  latencyMs,
  method,
  upstream,
  path,
  status,
  request,
  response,
  chaosRule,
  outcome,
}: Trace): object {
  const postData = request.body.size > 0 ? { ...textOf(request), _encoding: request.body.encoding } : undefined;
  const queryString = named(new URLSearchParams(/\?(.*)/.exec(path)?.[1]));
  return {
    startedDateTime: at,
    time: latencyMs,
    request: { method, url: upstream + path, ...common(request), queryString, postData },
    response: {
      status,
      statusText: STATUS_CODES[status] ?? '',
      ...common(response),
      content: { size: response.body.size, ...textOf(response), encoding: response.body.encoding },
      redirectURL: headerValue(response.headers, 'location') ?? '',
    },
    cache: {},
    timings: { send: 0, wait: latencyMs, receive: 0 },
    _chaosRule: chaosRule ?? undefined,
    _outcome: outcome,
  };
}

export const toHar = (entries: object[]): object => ({
  log: { version: '1.2', creator: { name: 'Onceover', version: '1' }, entries },
});

/** A HAR file holds decompressed bodies, and HTTP/2's pseudo-headers. */
function headersFrom(pairs?: Pairs, body?: HarBody): HeaderList {
  const all = (pairs ?? []).map(({ name, value }): HeaderList[number] => [String(name), String(value)]);
  const headers = withoutHeader(all, 'content-encoding').filter(([name]) => !name.startsWith(':'));
  return body?.mimeType && !headerValue(headers, 'content-type')
    ? [...headers, ['Content-Type', body.mimeType]]
    : headers;
}

function bodyFrom(body: HarBody, declaredSize: number): BodyCopy {
  const text =
    body.text ?? (body.params && String(new URLSearchParams(body.params.map(({ name, value }) => [name, value]))));
  const copy = wholeCopy(
    Buffer.from(text ?? '', /^base64$/i.test(body.encoding ?? body._encoding ?? '') ? 'base64' : 'utf8'),
  );
  // Browsers leave out bodies that they did not keep.
  const isCut = Boolean(body._cut) || (!text && declaredSize > 0);
  return isCut ? { ...copy, size: Math.max(declaredSize, copy.size, 1), truncated: true } : copy;
}

function captureFrom({ startedDateTime, time, timings, request, response, _chaosRule, _outcome }: HarEntry): Capture {
  const url = new URL(request.url);
  const at = Date.parse(startedDateTime);
  // Some tools write numbers in quotes, and null for a part that is absent.
  const status = /^-?\d{1,3}$/.test(String(response.status)) ? Number(response.status) : NaN;
  if (!(at >= 0) || !/^[A-Z-]+$/i.test(request.method ?? '') || Number.isNaN(status)) throw new TypeError();
  const headers = headersFrom(request.headers, request.postData);
  return {
    // The id of now, which is unique, moved back to the entry's own time.
    id: firstIdAt(at) + newTraceId().slice(firstIdAt(at).length) + (imported++).toString(16),
    at,
    upstream: url.origin,
    method: request.method.toUpperCase(),
    path: url.pathname + url.search,
    status: Math.max(0, status),
    latencyMs: Math.max(0, Number(timings?.wait ?? time) || 0),
    outcome: OUTCOMES.find((known) => known === _outcome) ?? (status > 0 ? 'complete' : 'client_aborted'),
    requestHeaders: withHeader(headers, 'Host', headerValue(headers, 'host') ?? url.host),
    requestBody: bodyFrom(request.postData ?? {}, Number(request.bodySize) || 0),
    replyHeaders: headersFrom(response.headers, response.content),
    replyBody: bodyFrom(response.content ?? {}, Number(response.content?.size) || 0),
    chaosRule: /^chaos-\w{1,16}$/.exec(_chaosRule ?? '')?.[0],
  };
}

let imported = 0;

/** The http and https entries of a parsed HAR file, oldest first. They are not masked yet. */
export function fromHar(document: unknown): Capture[] {
  const entries = (document as { log?: { entries?: HarEntry[] } } | null)?.log?.entries;
  if (!Array.isArray(entries)) throw new RecorderError('bad_input', 'This is not a HAR file: it has no log.entries.');
  const captures = entries.flatMap((entry, index) => {
    try {
      return /^https?:/i.test(entry.request.url) ? captureFrom(entry) : [];
    } catch {
      const needs =
        'a date in startedDateTime, a word in request.method, a URL in request.url and a number in response.status';
      throw new RecorderError('bad_input', `Entry ${index + 1} of the HAR file is malformed. It needs ${needs}.`);
    }
  });
  return captures.sort((one, other) => one.at - other.at);
}
