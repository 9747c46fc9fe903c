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

const TROUBLE =
  /\b(fail(ed|ure)?|error|could ?n[o']t|cannot|can't|unable|not (yet )?(saved|sent|confirmed)|un(saved|sent|confirmed)|try again|retrying|offline|pending|went wrong)\b/gi;

/** Words of trouble on a screen that the screen after a clean run does not show. */
export function troubleOn(screen: string, cleanScreen: string): string | undefined {
  const usual = new Set(cleanScreen.toLowerCase().match(TROUBLE));
  return screen.match(TROUBLE)?.find((word) => !usual.has(word.toLowerCase()));
}
