import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

const SETTINGS = ['user.name=Ada', 'user.email=ada@example.test', 'protocol.file.allow=always'];

export function folder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'experiments-')));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** A repository with these files committed. */
export function repository(files = { 'server.js': '1' }) {
  const root = folder();
  const git = (...args) =>
    execFileSync('git', [...SETTINGS.flatMap((one) => ['-c', one]), ...args], { cwd: root, stdio: 'pipe' }).toString();
  const write = (name, text) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  };
  const commit = () => (git('add', '-A'), git('commit', '-qm', 'Work', '--allow-empty'));
  git('init', '-q');
  for (const [name, text] of Object.entries(files)) write(name, text);
  commit();
  return { root, git, write, commit, at: (name) => join(root, name) };
}
