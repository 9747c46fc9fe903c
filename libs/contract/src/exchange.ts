import type { Exchange, Write } from './evidence.js';

export const isWriteMethod = (method: string): boolean => !['GET', 'HEAD', 'OPTIONS'].includes(method);

/** A redirect counts, as it is how a form is confirmed. No reply does not. */
export const isSuccess = (reply: { status: number } | undefined): boolean => reply !== undefined && reply.status < 400;

export const pathOf = (url: string): string => url.split('?', 1)[0]!;

export function headerOf(headers: Exchange['headers'], name: string): string | undefined {
  return headers.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

/** Whether a request has the write's method and route. */
export function isOnRoute(write: Pick<Write, 'method' | 'route'>, request: Pick<Exchange, 'method' | 'url'>): boolean {
  const pattern = write.route.split('/');
  const segments = pathOf(request.url).split('/');
  return (
    request.method === write.method &&
    segments.length === pattern.length &&
    pattern.every((part, index) => part === '*' || part === segments[index])
  );
}
