import { spawn, type ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

/**
 * Cleans up if we die without running any code. It is told which process groups are alive, and acts when our end of
 * its input closes. A shell starts in a millisecond, where another Node would cost as much as a scenario.
 *
 * We may die between starting a program and telling of it. On Linux, its home or temporary folder gives it away.
 */
const JANITOR = `
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
sweep() {
  for file in $(grep -lsF -e "HOME=$1/" -e "TMPDIR=$1/" /proc/[0-9]*/environ); do
    pid=\${file#/proc/}; pid=\${pid%/environ}
    kill -s KILL -- "-$pid" "$pid"
  done
  rm -rf -- "$1"
}
sweep "$1"; sleep 0.3; sweep "$1"`;

export function startJanitor(folder: string): ChildProcess {
  const janitor = spawn('/bin/sh', ['-c', JANITOR, 'onceover-janitor', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  janitor.stdin.on('error', () => {});
  janitor.unref();
  return janitor;
}

const PID_SPACE = '/proc/self/ns/pid';

/** Containers may share a temporary folder, and a process id means something only in its own. */
function localPrefix(): string {
  const space = `${hostname()} ${existsSync(PID_SPACE) ? readlinkSync(PID_SPACE) : ''}`;
  return `onceover-${createHash('sha256').update(space).digest('base64url').slice(0, 5)}`;
}

/** A scratch folder's name says whose it is. It is kept short, since Chromium puts a socket below it. */
export const scratchPrefix = (): string => `${localPrefix()}${process.pid.toString(36)}-`;

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Clears up after runs that were killed together with their janitors. */
export function clearAbandoned(parent: string): void {
  const prefix = localPrefix();
  try {
    for (const name of readdirSync(parent).filter((name) => name.startsWith(prefix))) {
      const owner = /^([\da-z]+)-\w{6}$/.exec(name.slice(prefix.length))?.[1];
      if (!owner || !hasEnded(parseInt(owner, 36))) continue;
      const stats = lstatSync(join(parent, name), { throwIfNoEntry: false });
      if (stats?.isDirectory() && stats.uid === process.getuid?.()) startJanitor(join(parent, name)).stdin!.destroy();
    }
  } catch {
    // A temporary folder need not let us list it.
  }
}
