import { validateHeaderName, validateHeaderValue } from 'node:http';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { endToEnd, headerTokens, headerValue, withHeader, withoutHeader, type HeaderList } from '../proxy/headers.js';
import { hasBody } from '../proxy/upstream.js';
import { RecorderError } from '../recorder-error.js';
import type { Trace } from '../store/trace.js';
import { encodeFor, replaceMasks, unquoteNumbers, type Place } from './unmask.js';

export interface Overrides {
  /** Each replaces the stored headers of its name, in any case. An empty value removes them. */
  headers?: HeaderList;
  body?: string;
  /** Fresh values for masks, by field (`body.password`) or by the mask itself. */
  secrets?: Record<string, string>;
}

export interface Rebuilt {
  path: string;
  headers: HeaderList;
  body: Buffer;
}

const COMPRESSORS: Record<string, (bytes: Buffer) => Buffer> = {
  gzip: gzipSync,
  'x-gzip': gzipSync,
  deflate: deflateSync,
  br: brotliCompressSync,
};

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

const refusal = (message: string): RecorderError => new RecorderError('replay_refused', `Nothing was sent. ${message}`);

/** A fresh value may be the whole header, while the trace has kept its start, such as `Bearer `. */
const withoutStart = (value: string, kept: string): string =>
  value.toLowerCase().startsWith(kept.toLowerCase()) ? value.slice(kept.length) : value;

function framed(headers: HeaderList, plain: Buffer): Omit<Rebuilt, 'path'> {
  const body = headerTokens(headers, 'content-encoding').reduce(
    (bytes, coding) => COMPRESSORS[coding]?.(bytes) ?? bytes,
    plain,
  );
  const needsLength = !headerValue(headers, 'transfer-encoding') && (body.length > 0 || hasBody(headers));
  try {
    for (const [name, value] of headers) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch (error) {
    throw refusal(`${(error as Error).message}. Remove the line break or other odd character.`);
  }
  return { headers: needsLength ? withHeader(headers, 'Content-Length', String(body.length)) : headers, body };
}

/** The request that a trace recorded. Throws, naming each field, if a mask or a cut body would be sent. */
export function rebuild({ id, path, request, status }: Trace, overrides: Overrides): Rebuilt {
  const { secrets = {} } = overrides;
  if (status === 101) throw refusal('This is a WebSocket handshake, and its messages were not recorded.');
  if (request.body.cut && overrides.body === undefined)
    throw refusal(
      `The request's body was ${request.body.omitted ? `left out because ${request.body.omitted}` : 'cut when it was stored'}. ` +
        'Give it with --body, or raise max_body_chars and record it again.',
    );

  const stored = unquoteNumbers(Buffer.from(request.body.text, request.body.encoding).toString('latin1'));
  const numbers = overrides.body === undefined ? stored.masks : [];
  const missing = new Map<string, string>();
  const given = new Map<string, string>();
  const masksIn = new Map<string, string>();
  const unmask = (text: string, place: Place, written: (value: string) => string = String): string =>
    replaceMasks(text, place, (field, mask) => {
      // Two different secrets under one name cannot share a value, so the second goes by its mask.
      if (!masksIn.has(field)) masksIn.set(field, mask);
      const name = masksIn.get(field) === mask ? field : mask;
      const typed = secrets[name] ?? secrets[mask] ?? given.get(mask);
      const value = place.kind === 'header' ? typed && withoutStart(typed, text.slice(0, text.indexOf(mask))) : typed;
      if (value !== undefined && numbers.includes(mask) && !JSON_NUMBER.test(value))
        throw refusal(
          `${name} was sent as a JSON number, and its fresh value is not one. Give a number, or use --body.`,
        );
      if (value !== undefined) given.set(mask, value);
      else if (!missing.has(mask)) missing.set(mask, name);
      return written(encodeFor(place, value ?? ''));
    });

  const replaced = overrides.headers ?? [];
  const kept = replaced.reduce((rest, [name]) => withoutHeader(rest, name.toLowerCase()), endToEnd(request.headers));
  const build = (): Rebuilt => {
    missing.clear();
    const headers = kept
      .map(([name, value]): HeaderList[number] => [name, unmask(value, { kind: 'header', name })])
      .concat(replaced.filter(([, value]) => value !== ''));
    const place: Place = { kind: 'body', contentType: headerValue(headers, 'content-type') ?? '' };
    const body =
      overrides.body === undefined
        ? Buffer.from(
            unmask(stored.text, place, (value) => Buffer.from(value).toString('latin1')),
            'latin1',
          )
        : Buffer.from(overrides.body);
    return { path: unmask(path, { kind: 'url' }), ...framed(headers, body) };
  };
  // The first pass finds the value of each mask, which may be given under any one of the fields that hold it.
  build();
  const rebuilt = build();
  if (missing.size === 0) return rebuilt;
  const fields = [...missing.values()];
  const flags = fields.map((field) => `${field}=VARIABLE`).join(',');
  throw refusal(
    `These are masked in the trace: ${fields.join(', ')}. Take fresh values from the environment: onceover replay ${id} --secrets ${flags}`,
  );
}
