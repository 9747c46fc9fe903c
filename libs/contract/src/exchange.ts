import { EDIT_MARK, type Exchange, type Write } from './evidence.js';

export const isWriteMethod = (method: string): boolean => !['GET', 'HEAD', 'OPTIONS'].includes(method);

/** A redirect counts, as it is how a form is confirmed. No reply does not. */
export const isSuccess = (reply: { status: number } | undefined): boolean => reply !== undefined && reply.status < 400;

export const pathOf = (url: string): string => url.split('?', 1)[0]!;

export function headerOf(headers: Exchange['headers'], name: string): string | undefined {
  return headers.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

export const queryOf = (url: string): URLSearchParams => new URLSearchParams(url.slice(pathOf(url).length));

/** Parameters that commonly stand in for a path, as in `index.php?do=save`. */
export const ROUTING_PARAMETERS = [
  'controller',
  'module',
  'action',
  'act',
  'do',
  'op',
  'cmd',
  'method',
  '_method',
  'route',
  'rest_route',
  'r',
];

function fits(pattern: string, text: string): boolean {
  const [parts, segments] = [pattern.split('/'), text.split('/')];
  return segments.length === parts.length && parts.every((part, index) => part === '*' || part === segments[index]);
}

function fitsQuery(query: NonNullable<Write['query']>, sent: URLSearchParams): boolean {
  const wanted = new Map(Object.entries(query));
  return [...ROUTING_PARAMETERS, ...wanted.keys()].every((name) => {
    const [pattern = null, value] = [wanted.get(name), sent.get(name)];
    if (pattern === null || value === null) return pattern === value;
    return fits(pattern, value) || value === pattern + EDIT_MARK;
  });
}

/** Whether a request has the write's method and route. */
export function isOnRoute(
  { method, route, query }: Pick<Write, 'method' | 'route' | 'query'>,
  request: Pick<Exchange, 'method' | 'url'>,
): boolean {
  return (
    request.method === method && fits(route, pathOf(request.url)) && (!query || fitsQuery(query, queryOf(request.url)))
  );
}
