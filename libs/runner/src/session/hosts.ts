import { isLoopback } from '@onceover/recorder';

/** A pattern is a host name, with or without a port. `*.example.com` covers the names below it. */
export function isHostAllowed(patterns: string[], hostname: string, port: number): boolean {
  return (
    isLoopback(hostname) ||
    patterns.some((pattern) =>
      [hostname, `${hostname}:${port}`].some((host) =>
        pattern.startsWith('*.') ? host.endsWith(pattern.slice(1).toLowerCase()) : host === pattern.toLowerCase(),
      ),
    )
  );
}
