// No better-sqlite3 suits every Node: 13 crashes Node 20, and 12 aborts in garbage collection on Node 24.19 and later.
// npm chooses by `engines` for a package, but a lockfile holds one version, so a clone has to swap it.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** In a Git install, npm passes on the user's own `--global` and `--prefix`. */
export const IN_THIS_CLONE = '--global=false --location=project --prefix=. --ignore-scripts --include=dev';

const majorOf = (version) => Number.parseInt(version);
const WANTED = majorOf(process.versions.node) < 22 ? '12.11.1' : '13.2.0';

/** Installs the version that suits the running Node, and leaves the lockfile as it is. It compiles nothing. */
export function fitSqliteToNode() {
  const { version } = JSON.parse(readFileSync('node_modules/better-sqlite3/package.json', 'utf8'));
  if (majorOf(version) === majorOf(WANTED)) return;
  console.error(`[setup] Installing better-sqlite3 ${WANTED}, which suits Node ${process.versions.node}.`);
  execSync(`npm install --no-save ${IN_THIS_CLONE} better-sqlite3@${WANTED}`, { stdio: ['ignore', 2, 2] });
}
