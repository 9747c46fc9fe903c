import type { IncomingMessage } from 'node:http';
import type { HeaderList } from './headers.js';
import { isLoopback, portOf } from './loopback.js';

/** Where one request goes, and how its headers change on the way. */
export interface Route {
  /** Only its origin counts. */
  destination: URL;
  /** As the client wrote it. A URL resolves dot segments and escapes characters, which would change the request. */
  path: string;
  headers: HeaderList;
  /** Turns the upstream's end-to-end reply headers into the client's. */
  mapReply(headers: HeaderList): HeaderList;
}

/** Throws a `Refusal` for a request that may not go anywhere. */
export type Router = (request: IncomingMessage) => Route;

export const ABSOLUTE_FORM = /^https?:\/\/[^/?#\\]*/i;

export function pathOf(requestTarget: string): string {
  const path = requestTarget.replace(ABSOLUTE_FORM, '');
  return path.startsWith('/') ? path : `/${path}`;
}

export function isProxyItself(url: URL, proxyPort: number): boolean {
  return portOf(url) === proxyPort && isLoopback(url.hostname);
}
