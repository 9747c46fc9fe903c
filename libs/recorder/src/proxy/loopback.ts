import type { LookupFunction, TcpNetConnectOpts } from 'node:net';

const LOCALHOST = /(?:^|\.)localhost\.?$/;
/** 127/8, ::1 and 127/8 mapped into IPv6, as the URL parser spells them. */
const LOOPBACK_ADDRESS = /^(?:127(?:\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

/** Whether a name or address can only mean this machine. It looks nothing up. */
export function isLoopback(hostname: string): boolean {
  const host = hostname.includes(':') && !hostname.startsWith('[') ? `[${hostname}]` : hostname;
  if (!/^(?:[\w.-]+|\[[\da-f:.]+\])$/i.test(host) || !URL.canParse(`http://${host}`)) return false;
  const canonical = new URL(`http://${host}`).hostname;
  return LOCALHOST.test(canonical) || LOOPBACK_ADDRESS.test(canonical);
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

const bothLoopbacks: LookupFunction = (_hostname, _options, found) =>
  process.nextTick(found, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

/** How to connect to a URL. As in a browser, localhost names never reach DNS and may mean either family. */
export function connectOptions(url: URL, lookup?: LookupFunction): TcpNetConnectOpts {
  const options = { host: url.hostname.replace(/^\[|\]$/g, ''), port: portOf(url), noDelay: true };
  if (!LOCALHOST.test(url.hostname)) return lookup ? { ...options, lookup } : options;
  // Loopback refuses at once. Node's 250 ms would only abandon the right family on a busy machine.
  return { ...options, lookup: bothLoopbacks, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 30_000 };
}
