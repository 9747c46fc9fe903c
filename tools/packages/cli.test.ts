import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLONE, manifestOf, Project } from './project.js';
import { deadLinksIn, walkthroughOf } from './readme.js';

const { version, dependencies } = manifestOf(CLONE);
const project = new Project();
const prefix = join(project.root, 'global prefix');
const installed = join(prefix, 'lib/node_modules/onceover');

beforeAll(async () => {
  await project.shell(`npm install -g --prefix "$TO" "$TARBALLS/onceover-${version}.tgz"`, { env: { TO: prefix } });
  await project.supplySqlite(installed);
  project.env.PATH = `${join(prefix, 'bin')}:${project.env.PATH}`;
});
afterAll(() => project.remove());

test('the tarball passes publint, and holds its manual and licences', async () => {
  const env = { PUBLINT: join(CLONE, 'node_modules/.bin/publint') };
  await project.shell(`"$PUBLINT" --strict "$TARBALLS/onceover-${version}.tgz"`, { env });
  expect(await project.shell('onceover --version')).toBe(`${version}\n`);
  expect(await project.shell('onceover --help')).toContain('demo');
  expect(deadLinksIn(installed)).toEqual([]);
  expect(existsSync(join(installed, 'LICENSE'))).toBe(true);
  expect(readFileSync(join(installed, 'apps/cli/dist/licences.md'), 'utf8')).toContain('## commander');
  expect(readFileSync(join(installed, 'apps/dashboard/dist/licences.md'), 'utf8')).toContain('## react');
});

test('it runs the demo', async () => {
  expect(await project.shell('onceover demo')).toMatch(/One action saved 2 rows.*^PASS (\d+) of \1 scenarios/ms);
});

test("it runs a user's case", async () => {
  for (const { name, text } of walkthroughOf(join(CLONE, 'libs/operations')).files) project.write(name, text);
  expect(await project.shell('onceover run checkout.yaml', { exitCode: 1 })).toContain('One action saved 2 rows');
});

test("it serves the dashboard's page and API", async () => {
  const { folder: cwd, env } = project;
  const dashboard = spawn('onceover', ['dashboard', '--json'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(dashboard, 'exit');
  try {
    const { value: line } = await createInterface(dashboard.stdout)[Symbol.asyncIterator]().next();
    const { url, token } = JSON.parse(line) as { url: string; token: string };
    const script = /src="([^"]+\.js)"/.exec(await (await fetch(url)).text())![1]!;
    expect((await fetch(new URL(script, url))).headers.get('content-type')).toContain('javascript');
    const call = { method: 'POST', body: '{}', headers: { authorization: `Bearer ${token}` } };
    expect((await fetch(new URL('/api/traces.list', url), call)).status).toBe(200);
  } finally {
    dashboard.kill();
    await ended;
  }
});

test('it installs a Hermes plugin that can start it', async () => {
  const { folder } = JSON.parse(await project.shell('onceover hermes install --json')) as { folder: string };
  expect(existsSync(join(folder, '__init__.py'))).toBe(true);
  const { command } = JSON.parse(readFileSync(join(folder, 'launcher.json'), 'utf8')) as { command: string[] };
  const env = { RUNTIME: command[0], SCRIPT: command[1] };
  expect(env.SCRIPT).toContain(installed);
  expect(await project.shell('"$RUNTIME" "$SCRIPT" --version', { env })).toBe(`${version}\n`);
});

test('with no browser, the demo says how to get the one that fits its driver', async () => {
  const bare = join(project.root, 'bare');
  mkdirSync(bare);
  symlinkSync(process.execPath, join(bare, 'node'));
  const script = 'run=$(command -v onceover); PATH=$BARE "$run" demo 2>&1';
  const env = { BARE: bare, PLAYWRIGHT_BROWSERS_PATH: bare, CHROME_PATH: '' };
  expect(await project.shell(script, { exitCode: 2, env })).toContain(
    `npx playwright-core@${dependencies!['playwright-core']} install chromium-headless-shell`,
  );
});
