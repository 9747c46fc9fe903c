import type { IncomingMessage } from 'node:http';
import { isLoopback } from '../proxy/loopback.js';
import { Refusal } from '../proxy/refusal.js';

/** Keeps web pages elsewhere from using the proxy, whether across origins or by pointing their own name at loopback. */
export function admission(allowHosts: string[]): (request: IncomingMessage) => void {
  const allowed = new Set(allowHosts.map((host) => host.toLowerCase()));
  let lastGoodHost: string | undefined;

  function check(header: string, address: string): void {
    const hostname = URL.canParse(address) ? new URL(address).hostname : 'null';
    if (isLoopback(hostname) || allowed.has(hostname)) return;
    throw new Refusal(
      403,
      `The ${header} ${hostname} is not this machine. To accept it, use --allow-hosts ${hostname}.`,
    );
  }

  return ({ headers: { host, origin } }) => {
    if (host !== undefined && host !== lastGoodHost) check('Host', `http://${host}`);
    lastGoodHost = host;
    if (origin !== undefined) check('Origin', origin);
  };
}
