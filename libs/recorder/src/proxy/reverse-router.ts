import { endToEnd, toPairs, withHeader, type HeaderList } from './headers.js';
import { isLoopback } from './loopback.js';
import { Refusal } from './refusal.js';
import { isProxyItself, pathOf, type Router } from './route.js';

/** Stands in for one app, and keeps the client from being redirected around the proxy. */
export function reverseRouter(address: string, proxyPort: number, rewriteHost?: boolean): Router {
  const target = parseUrl(address);
  if (!target || !/^https?:$/.test(target.protocol)) {
    throw new Error('The target must be an http or https URL, such as http://localhost:3000.');
  }
  if (isProxyItself(target, proxyPort)) throw new Error(`The target ${target.origin} is the proxy itself.`);
  const basePath = target.pathname.replace(/\/$/, '');
  // A remote server picks its site by Host. A local app compares Host with Origin, and builds links from it.
  const rewrites = rewriteHost ?? !isLoopback(target.hostname);

  /** Only the proxy's own origin is mapped, so a cross-site request still looks like one to the app. */
  function towardsApp(pair: HeaderList[number]): HeaderList[number] {
    const [name, value] = pair;
    const url = /^(?:origin|referer)$/i.test(name) ? parseUrl(value) : undefined;
    if (!url || !isProxyItself(url, proxyPort)) return pair;
    const origin = rewrites ? target!.origin : url.origin;
    return [name, name.toLowerCase() === 'origin' ? origin : origin + basePath + pathOf(value)];
  }

  function towardsClient(location: string, proxyHost: string): string {
    // A path relative to the current page is right on both sides.
    const url = /^(?:https?:|\/)/i.test(location) ? parseUrl(location, target) : undefined;
    if (!url) return location;
    const viaProxy = isProxyItself(url, proxyPort);
    if (!viaProxy && !isSameApp(url, target!)) return location;
    const rootRelative = /^\/(?!\/)/.test(location);
    if (!basePath && (rootRelative || viaProxy)) return location;
    if (!`${url.pathname}/`.startsWith(`${basePath}/`)) return rootRelative ? url.href : location;
    return `http://${proxyHost}${url.pathname.slice(basePath.length) || '/'}${url.search}${url.hash}`;
  }

  return (request) => {
    if (request.method === 'CONNECT') throw new Refusal(405, 'A reverse proxy does not open tunnels.');
    const path = basePath + pathOf(request.url!);
    const proxyHost = request.headers.host ?? `127.0.0.1:${proxyPort}`;
    const sent = endToEnd(toPairs(request.rawHeaders));
    return {
      destination: target,
      path,
      headers: withHeader(
        rewrites || basePath ? sent.map(towardsApp) : sent,
        'Host',
        rewrites ? target.host : proxyHost,
      ),
      mapReply: (headers) =>
        headers.map((pair) => (/^location$/i.test(pair[0]) ? [pair[0], towardsClient(pair[1], proxyHost)] : pair)),
    };
  };
}

/** An app reached at 127.0.0.1 often calls itself localhost, and the other way round. */
function isSameApp(url: URL, target: URL): boolean {
  const plain = ({ origin }: URL) => origin.replace(/\/\/(?:127\.0\.0\.1|\[::1\])(?=:|$)/, '//localhost');
  return plain(url) === plain(target);
}

function parseUrl(text: string, base?: URL): URL | undefined {
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}
