import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { RecorderError } from '../recorder-error.js';

const METADATA_NAME = /^(?:metadata(?:\.google\.internal|\.goog)?|instance-data(?:\.ec2\.internal)?)\.?$/i;

const NEVER = new BlockList();
for (const range of [
  ...[
    '0.0.0.0/8',
    '100.64.0.0/10',
    '169.254.0.0/16',
    '168.63.129.16/32',
    '192.0.0.0/24',
    '198.18.0.0/15',
    '224.0.0.0/3',
  ],
  ...['::/128', 'fd00:ec2::254/128', 'fe80::/10', 'ff00::/8', '64:ff9b::a9fe:0/112'],
]) {
  const [address, bits] = range.split('/') as [string, string];
  NEVER.addSubnet(address, Number(bits), address.includes(':') ? 'ipv6' : 'ipv4');
}

/** Whether a host is link-local, a metadata service or reserved, by its text alone. Mapped IPv6 counts as IPv4. */
export function isForbiddenHost(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$|%.*$/g, '');
  const family = isIP(host);
  return family === 0 ? METADATA_NAME.test(host) : NEVER.check(host, family === 6 ? 'ipv6' : 'ipv4');
}

const forbidden = (what: string): RecorderError =>
  new RecorderError(
    'target_refused',
    `${what} is a link-local, metadata or reserved address, which is never contacted. Use the service's own, such as 127.0.0.1.`,
  );

export function parseTarget(typed: string): URL {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /[?#]/.test(typed))
    throw new RecorderError(
      'bad_input',
      'The target must be an http or https URL with no user, query or fragment, such as http://localhost:3000.',
    );
  if (isForbiddenHost(url.hostname)) throw forbidden(url.hostname);
  return url;
}

/** Judges every address of a name at each connection, and hands the socket only those. */
export function guardedLookup(resolve: LookupFunction = lookup): LookupFunction {
  return (hostname, options, done) =>
    resolve(hostname, { ...options, all: true }, (error, found) => {
      if (error || typeof found === 'string') return done(error ?? new Error(`${hostname} has no addresses.`), []);
      const refused = found.find(({ address }) => isForbiddenHost(address));
      if (refused) return done(forbidden(`${hostname} (${refused.address})`), []);
      return options.all ? done(null, found) : done(null, found[0]!.address, found[0]!.family);
    });
}
