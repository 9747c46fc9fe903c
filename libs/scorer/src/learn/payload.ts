import { cellText, headerOf, isWriteMethod, jsonLeaves, parseJson, queryOf } from '@onceover/contract';
import type { Cell, Exchange, Pass } from '@onceover/contract';
import type { Value } from '../state/values.js';

const MULTIPART_FIELD = /; name="([^"\r\n]*)"[^\r\n]*(?:\r\n[^\r\n]+)*\r\n\r\n([^]*?)\r\n--/g;

/** The fields of a request's JSON, form or multipart body. */
export function bodyFields({ headers, body }: Exchange): [string, Cell][] {
  if (/^multipart\//i.test(headerOf(headers, 'content-type') ?? ''))
    return [...body.matchAll(MULTIPART_FIELD)].map(([, name, value]) => [name!, value!]);
  const json = parseJson(body);
  if (json !== undefined) return jsonLeaves(json);
  return body.includes('=') ? [...new URLSearchParams(body)] : [['', body]];
}

export const queryFields = ({ url }: Exchange): [string, string][] => [...queryOf(url)];

export const carriesPassword = (request: Exchange): boolean =>
  bodyFields(request).some(([name]) => /pass(word|wd)?\]?$|pwd/i.test(name));

export const writesIn = (pass: Pass): Exchange[] => pass.exchanges.filter(({ method }) => isWriteMethod(method));

export const textsSentIn = (pass: Pass): string[] =>
  writesIn(pass)
    .flatMap((write) => [...bodyFields(write), ...queryFields(write)])
    .map(([, cell]) => cellText(cell));

/** Enough to recognise a user's record; a bulk upload has far more. */
const MAX_PHRASES = 200;

/**
 * Tells whether a stored value is text that the user sent. Keys and tokens do not count: they differ between the two
 * clean runs, or are the bare intent.
 */
export function inputTestFor([first, second]: [Pass, Pass]): (value: Value) => boolean {
  const again = new Set(textsSentIn(second));
  const typed = new Set(textsSentIn(first).filter((text) => again.has(text) && text.length > 1 && text !== '{intent}'));
  const phrases = [...typed].filter((text) => text.length >= 6).slice(0, MAX_PHRASES);
  return (value) => typeof value === 'string' && (typed.has(value) || phrases.some((phrase) => value.includes(phrase)));
}
