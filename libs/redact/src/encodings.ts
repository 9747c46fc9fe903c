import { unescape as percentDecode } from 'node:querystring';
import { outsideMasks } from './masks.js';

/** How a format writes a value. Decoding never throws, since bodies may be truncated or malformed. */
export interface Encoding {
  decode(written: string): string;
  encode(value: string): string;
}

const JSON_ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const ENTITIES: Record<string, string> = { amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' };
const ENTITY_FOR: Record<string, string> = { '&': '&amp;', "'": '&#39;', '>': '&gt;', '<': '&lt;', '"': '&quot;' };

export const jsonString: Encoding = {
  decode: (written) =>
    !written.includes('\\')
      ? written
      : written.replace(/\\(?:u([\da-fA-F]{4})|([^]))/g, (_, hex: string | undefined, letter: string) =>
          hex ? String.fromCharCode(parseInt(hex, 16)) : (JSON_ESCAPES[letter] ?? letter),
        ),
  encode: (value) => JSON.stringify(value).slice(1, -1),
};

export const percent: Encoding = {
  decode: (written) => (written.includes('%') ? percentDecode(written) : written),
  // The round trip replaces lone surrogates, on which encodeURIComponent throws.
  encode: (value) => encodeURIComponent(Buffer.from(value).toString()),
};

export const formValue: Encoding = {
  decode: (written) => percent.decode(written.replaceAll('+', ' ')),
  encode: (value) => new URLSearchParams({ '': value }).toString().slice(1),
};

export const entities: Encoding = {
  decode: (written) =>
    written.replace(
      /&(?:#(\d{1,6}|x[\da-f]{1,5})|([a-z]{2,4}));/gi,
      (entity, code: string | undefined, name: string) =>
        code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? entity),
    ),
  encode: (value) => value.replace(/[&'><"]/g, (character) => ENTITY_FOR[character]!),
};

/**
 * Redacts the value behind its written form, so that it gets the same mask in every format. Masks are written
 * unescaped, and a value without a secret keeps its bytes.
 */
export function through(encoding: Encoding, written: string, redact: (value: string) => string): string {
  const value = encoding.decode(written);
  const redacted = redact(value);
  return redacted === value ? written : outsideMasks(redacted, encoding.encode);
}

export function escapedSpellings(secret: string): string[] {
  const json = jsonString.encode(secret);
  const asciiJson = json.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const escaped = [percent, formValue, entities].map(({ encode }) => encode(secret));
  return [secret, json, asciiJson, json.replaceAll('/', '\\/'), ...escaped];
}

/** Inside longer base64, such as Basic credentials, a secret has three spellings, depending on its offset. */
export function base64Spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return (['base64', 'base64url'] as const).flatMap((alphabet) => {
    const embedded = [0, 1, 2].map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString(alphabet)
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    );
    return [bytes.toString(alphabet), ...embedded];
  });
}
