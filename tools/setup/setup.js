// Makes a fresh clone ready to run: dependencies, a build, and a browser. Plain JavaScript, as nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { fitSqliteToNode, IN_THIS_CLONE } from './sqlite.js';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

const say = (text) => console.error(`[setup] ${text}`);
const run = (command, options) => spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], ...options });
const quietly = (command) => run(command, { stdio: 'pipe', encoding: 'utf8' });

function fail(text) {
  say(text);
  process.exit(2);
}

const sudo = process.getuid?.() === 0 ? '' : 'sudo -n ';
const has = (program) => quietly(`command -v ${program}`).status === 0;

/** Gives whether it worked. It does not where there is no apt, or no right to use it. */
function aptInstall(packages) {
  if (!has('apt-get') || quietly(`${sudo}true`).status !== 0) return false;
  say(`Installing with apt: ${packages}.`);
  const apt = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  return run(`${apt} update && ${apt} install -y --no-install-recommends ${packages}`).status === 0;
}

/** `packages` gives the Debian package of each program. */
function installMissing(packages) {
  const missing = Object.keys(packages).filter((program) => !has(program));
  return missing.length > 0 && aptInstall(missing.map((program) => packages[program]).join(' '));
}

function install() {
  const installed = 'node_modules/.package-lock.json';
  const isCurrent =
    existsSync(installed) && statSync(installed).mtimeMs >= statSync('package-lock.json').mtimeMs - 1000;
  if (isCurrent) return;
  say('Installing dependencies.');
  if (run(`npm ci ${IN_THIS_CLONE} --loglevel=error`).status !== 0) fail('"npm ci" failed.');
}

function installSqlite() {
  fitSqliteToNode();
  if (quietly(`node -e "new (require('better-sqlite3'))()"`).status === 0) return;
  say("Fetching SQLite's binary. Where it has to be compiled, this takes two minutes.");
  const succeeds = () => run('npm rebuild better-sqlite3').status === 0;
  if (!succeeds() && !(installMissing({ python3: 'python3', make: 'make', 'c++': 'g++' }) && succeeds()))
    fail('SQLite could not be compiled. That needs python3, make and a C++ compiler. Node 22 and later need none.');
}

function build() {
  const { status, stdout, stderr } = quietly('npm run build:apps');
  if (status !== 0) fail(`The build failed:\n${stdout}${stderr}`);
}

function browserProblem() {
  const { checks } = JSON.parse(quietly('node apps/cli/bin/onceover.js doctor --json').stdout);
  return checks.find(({ name, ok }) => name === 'browser' && !ok)?.detail;
}

function installBrowser() {
  const problem = browserProblem();
  if (!problem) return;
  if (process.env.CHROME_PATH) fail(problem);
  say('No browser was found.');
  if (aptInstall('chromium-headless-shell fonts-dejavu-core') && !browserProblem()) return;
  say("Installing Playwright's headless Chromium into its cache folder.");
  run('npx playwright-core install chromium-headless-shell');
  const remaining = browserProblem();
  if (remaining) fail(remaining);
}

install();
installSqlite();
build();
installBrowser();
if (process.argv.includes('--for-tests'))
  installMissing({ python3: 'python3', openssl: 'openssl', ps: 'procps', curl: 'curl' });
