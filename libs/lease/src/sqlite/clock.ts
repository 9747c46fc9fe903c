import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Moment } from '../backend.js';
import { LeaseError } from '../lease-error.js';

function bootId(): string {
  if (process.platform === 'linux') return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  if (process.platform === 'darwin')
    return execFileSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' }).trim();
  throw new LeaseError('unavailable', `Leases in SQLite need Linux or macOS. On ${process.platform}, use PostgreSQL.`);
}

/** The monotonic clock is shared by all processes, ignores changes to the date, and starts again at each boot. */
export function machineClock(): () => Moment {
  const boot = bootId();
  return () => ({ boot, ms: Number(process.hrtime.bigint() / 1_000_000n) });
}
