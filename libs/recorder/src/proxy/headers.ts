/** Ordered pairs in their original case. An object would merge repeats, and Set-Cookie cannot be split again. */
export type HeaderList = [name: string, value: string][];

const HOP_BY_HOP = new Set([
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'upgrade',
]);
/** A message cannot be routed or framed without these, so Connection may not remove them. */
const ESSENTIAL = new Set(['host', 'content-length', 'transfer-encoding']);

const isNamed = (name: string, lowerName: string): boolean =>
  name.length === lowerName.length && name.toLowerCase() === lowerName;

/** The first value under this name, in any case. */
export function headerValue(headers: HeaderList, name: string): string | undefined {
  const wanted = name.toLowerCase();
  return headers.find(([candidate]) => isNamed(candidate, wanted))?.[1];
}

/** The lower-cased items of a comma-separated header, over all its lines. */
export function headerTokens(headers: HeaderList, lowerName: string): string[] {
  const tokens: string[] = [];
  for (const [name, value] of headers)
    if (isNamed(name, lowerName)) for (const token of value.split(',')) tokens.push(token.trim().toLowerCase());
  return tokens;
}

export function withoutHeader(headers: HeaderList, lowerName: string): HeaderList {
  return headers.filter(([name]) => name.toLowerCase() !== lowerName);
}

/** Replaces a header's value where it stands, or appends the header. */
export function withHeader(headers: HeaderList, name: string, value: string): HeaderList {
  if (headerValue(headers, name) === undefined) return [...headers, [name, value]];
  return headers.map((pair) => (pair[0].toLowerCase() === name.toLowerCase() ? [pair[0], value] : pair));
}

export function toPairs(raw: string[]): HeaderList {
  const pairs: HeaderList = [];
  for (let index = 0; index < raw.length; index += 2) pairs.push([raw[index]!, raw[index + 1]!]);
  return pairs;
}

/** The flat form that Node writes in order, repeats included. */
export function toRaw(headers: HeaderList): string[] {
  // Node corrupts a non-ASCII Content-Disposition that follows Content-Length, so that one goes first.
  const fragile = headers.find(([name, value]) => /^content-disposition$/i.test(name) && /[\x80-\xff]/.test(value));
  // A loop, because flat() is ten times slower and this runs twice for every request.
  const raw: string[] = fragile ? [...fragile] : [];
  for (const pair of headers) if (pair !== fragile) raw.push(pair[0], pair[1]);
  return raw;
}

/** Drops the headers that describe one connection rather than the message. */
export function endToEnd(headers: HeaderList): HeaderList {
  const named = headerTokens(headers, 'connection');
  return headers.filter(([name]) => {
    const lower = name.toLowerCase();
    return !HOP_BY_HOP.has(lower) && (!named.includes(lower) || ESSENTIAL.has(lower));
  });
}

/** A message head as wire bytes, for sockets that Node's HTTP layer does not write to. */
export function encodeHead(startLine: string, headers: HeaderList): Buffer {
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${startLine}\r\n${lines.join('')}\r\n`, 'latin1');
}
