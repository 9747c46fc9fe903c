import { headerValue } from '../proxy/headers.js';
import type { Trace } from '../store/trace.js';

const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** curl frames the body itself, and the stored one is decompressed. */
const SET_BY_CURL = /^(?:host|content-length|content-encoding|transfer-encoding)$/i;

/** A POSIX shell command for the request. Masks stay in it, for the user to fill in. */
export function toCurl({ method, upstream, path, request: { headers, body } }: Trace): string {
  const words = [
    'curl --globoff --path-as-is',
    method === 'HEAD' ? '--head' : `-X ${quote(method)}`,
    quote(upstream + path),
  ];
  for (const [name, value] of headers)
    if (!SET_BY_CURL.test(name)) words.push(`-H ${quote(value === '' ? `${name};` : `${name}: ${value}`)}`);
  if (headerValue(headers, 'accept-encoding')) words.push('--compressed');
  const warning = body.cut ? '# The body was cut when it was stored.\n' : '';
  if (body.text === '') return warning + words.join(' ');
  // Bytes that a terminal would alter or obey travel as base64.
  if (!body.encoding && !/(?!\n)\p{Cc}/u.test(body.text))
    return `${warning}${words.join(' ')} --data-raw ${quote(body.text)}`;
  const base64 = Buffer.from(body.text, body.encoding).toString('base64');
  return `${warning}printf %s ${quote(base64)} | base64 -d | ${words.join(' ')} --data-binary @-`;
}
