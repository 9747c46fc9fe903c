import { endToEnd, headerValue, toPairs, withHeader } from './headers.js';
import { isLoopback, portOf } from './loopback.js';
import { Refusal } from './refusal.js';
import { ABSOLUTE_FORM, isProxyItself, pathOf, type Router } from './route.js';
import type { ProxyOptions } from './types.js';

/** Goes wherever the client asks, if that is allowed, and rewrites nothing. */
export function forwardRouter({ allow = isLoopback, onBlocked }: ProxyOptions, proxyPort: number): Router {
  return (request) => {
    const target = request.method === 'CONNECT' ? tunnelUrl(request.url!) : request.url!;
    if (!ABSOLUTE_FORM.test(target) || !URL.canParse(target)) {
      throw new Refusal(400, 'A forward proxy needs an absolute http or https URL in the request line.');
    }
    const url = new URL(target);
    if (isProxyItself(url, proxyPort)) throw new Refusal(508, `${url.host} is the proxy itself.`);
    if (!allow(url.hostname, portOf(url))) {
      onBlocked?.(url.host);
      throw new Refusal(403, `${url.host} is not an allowed host.`);
    }
    const sent = endToEnd(toPairs(request.rawHeaders));
    const headers = headerValue(sent, 'host') === undefined ? withHeader(sent, 'Host', url.host) : sent;
    return { destination: url, path: pathOf(target), headers, mapReply: (reply) => reply };
  };
}

/** CONNECT names no scheme. Guessing it only decides whether the port is shown. */
function tunnelUrl(authority: string): string {
  return `${authority.endsWith(':443') ? 'https' : 'http'}://${authority}`;
}
