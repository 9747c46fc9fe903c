import { isUtf8 } from 'node:buffer';
import type { Redactor } from '@onceover/redact';
import { startOf, type BodyCopy } from '../proxy/body.js';
import { decodeBody } from '../proxy/decode-body.js';
import { headerValue, type HeaderList } from '../proxy/headers.js';
import type { StoredBody } from '../store/trace.js';
import { CUT_MARGIN } from './capture.js';

/** A decompressed body, not yet masked. A binary one has a character for each byte. */
export interface ReadBody {
  text: string;
  size: number;
  contentType?: string;
  isBinary?: boolean;
  isCut: boolean;
  omitted?: string;
}

/** gzip, zip, zstd, xz and bzip2, also as a part of an upload. */
// eslint-disable-next-line no-control-regex
const ARCHIVE = /(?:^|\r\n\r\n)(?:\x1f\x8b\x08|PK\x03\x04|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY)/;
/** They have named fields, and no syntax to find them by. */
const PACKED = /msgpack|cbor|bson/i;
const UTF_16 = /^(?:\xff\xfe|\xfe\xff|(?:[ -~]\0){4}|(?:\0[ -~]){4})/;

/** A body that cannot be searched for secrets is left out. */
export function readBody({ bytes, size, truncated }: BodyCopy, headers: HeaderList, limit: number): ReadBody {
  if (size === 0) return { text: '', size, isCut: false };
  const contentType = headerValue(headers, 'content-type');
  const leftOut = (omitted: string): ReadBody => ({ text: '', size, isCut: true, omitted });
  const decoded = decodeStart(bytes, headers, limit);
  if (!decoded) return leftOut('its Content-Encoding could not be undone');
  const isCut = truncated || decoded.isCut;
  const start = decoded.bytes.toString('latin1', 0, 8);
  if (UTF_16.test(start)) return leftOut('it is UTF-16');
  const end = endOfText(decoded.bytes, isCut);
  if (end !== undefined) return { text: decoded.bytes.toString('utf8', 0, end), size, contentType, isCut };
  const text = decoded.bytes.toString('latin1');
  if (PACKED.test(contentType ?? '')) return leftOut('it is packed binary data');
  return ARCHIVE.test(text) ? leftOut('it holds an archive') : { text, size, contentType, isCut, isBinary: true };
}

/** Where the bytes' UTF-8 ends, if that is what they are. A cut may fall inside a character. */
function endOfText(bytes: Buffer, isCut: boolean): number | undefined {
  if (isUtf8(bytes)) return bytes.length;
  const ends = isCut ? [1, 2, 3].map((dropped) => bytes.length - dropped) : [];
  return ends.find((length) => isUtf8(bytes.subarray(0, length)));
}

function decodeStart(bytes: Buffer, headers: HeaderList, limit: number): { bytes: Buffer; isCut: boolean } | undefined {
  let isCut = false;
  const decoded = decodeBody(bytes, headers, 16 * limit, () => (isCut = true));
  return decoded && { bytes: startOf(decoded, limit), isCut: isCut || decoded.length > limit };
}

/** Masks first and cuts after, so that the cut never hides the name of a secret whose start it keeps. */
export function toStored(body: ReadBody, mask: Redactor['body'], maxChars: number): StoredBody {
  const { text, size, contentType, isBinary, omitted } = body;
  if (omitted) return { text: '', size, cut: true, omitted };
  const masked = mask(text.slice(0, maxChars + CUT_MARGIN), contentType);
  const kept = masked.slice(0, maxChars);
  const stored: StoredBody = isBinary
    ? { text: Buffer.from(kept, 'latin1').toString('base64'), size, encoding: 'base64' }
    : { text: kept, size };
  if (body.isCut || masked.length > maxChars || text.length > maxChars + CUT_MARGIN) stored.cut = true;
  return stored;
}
