// Makes a fresh clone ready to run: dependencies, a build, and a browser. Plain JavaScript, as nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

const say = (text) => console.error(`[setup] ${text}`);
const run = (command, options) => spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], ...options });
const quietly = (command) => run(command, { stdio: 'pipe', encoding: 'utf8' });

function fail(text) {
  say(text);
  process.exit(2);
}

function install() {
  const installed = 'node_modules/.package-lock.json';
  const isCurrent =
    existsSync(installed) && statSync(installed).mtimeMs >= statSync('package-lock.json').mtimeMs - 1000;
  if (isCurrent) return;
  say('Installing dependencies. Where SQLite has to be compiled, this takes two minutes.');
  if (run('npm ci --include=dev').status !== 0)
    fail('"npm ci" failed. Compiling SQLite needs python3, make and a C++ compiler.');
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
  const sudo = process.getuid?.() === 0 ? '' : 'sudo -n ';
  const apt = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  const routes = [
    [
      "Debian's chromium-headless-shell with apt",
      `${apt} update && ${apt} install -y chromium-headless-shell fonts-dejavu-core`,
      `command -v apt-get && ${sudo}true`,
    ],
    [
      "Playwright's headless Chromium into its cache folder",
      'npx playwright-core install chromium-headless-shell',
      'true',
    ],
  ];
  for (const [what, command, precondition] of routes) {
    if (quietly(precondition).status !== 0) continue;
    say(`No browser was found. Installing ${what}.`);
    if (run(command).status === 0 && !browserProblem()) return;
  }
  fail(browserProblem());
}

install();
build();
installBrowser();
