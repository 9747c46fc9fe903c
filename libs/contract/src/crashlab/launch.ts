import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { split } from 'shlex';
import type { CaseInput } from '../case/schema.js';
import type { TheirApp } from './schema.js';

const USUAL_PYTHON = 'python3';

/** CrashLab's own folder, where its example apps are. */
function crashLabRoot(folder: string): string {
  if (process.env.CRASHLAB_ROOT) return resolve(process.env.CRASHLAB_ROOT);
  const holdsIt = (candidate: string): boolean =>
    ['crashlab_core.py', 'server.py'].some((name) => existsSync(join(candidate, name)));
  return [folder, dirname(folder)].find(holdsIt) ?? process.cwd();
}

/** Our placeholders in place of theirs. `folder` is the case's. */
export function expand(text: string, folder: string, python = USUAL_PYTHON): string {
  const values: Record<string, () => string> = {
    PORT: () => '{port}',
    DATA_DIR: () => '{data}',
    HOME: () => '{data}/home',
    APP_DIR: () => folder,
    ROOT: () => crashLabRoot(folder),
    PYTHON: () => python,
  };
  return text.replace(/\{([A-Z_]+)\}/g, (typed, name: string) => values[name]?.() ?? typed);
}

/** A path near the case is written from the case, so that a rewritten file can move with its project. */
export function fromFolder(path: string, folder: string): string {
  if (path.startsWith('{')) return path;
  const way = relative(folder, resolve(folder, path)) || '.';
  return way.startsWith('../../..') ? path : way;
}

export function toApp({ start, base_url: url, reset_url: reset }: TheirApp, folder: string): CaseInput['app'] {
  if (!start) return { url, reset };
  const python = expand(start.python ?? '{PYTHON}', folder);
  const argv = typeof start.command === 'string' ? split(start.command) : start.command;
  const cwd = expand(start.cwd, folder).replace(/^~(?=\/|$)/, homedir());
  const fixedPort = /:(\d+)\/?$/.exec(start.base_url ?? '')?.[1];
  return {
    start: argv.map((word) => expand(word, folder, python)),
    // CrashLab takes a relative folder from where it runs, and not from the case.
    cwd: cwd.startsWith('{') ? cwd : fromFolder(resolve(cwd), folder),
    env: Object.fromEntries(Object.entries(start.env).map(([name, value]) => [name, expand(String(value), folder)])),
    port: start.port ?? (fixedPort ? Number(fixedPort) : undefined),
    ready: start.health_path === '/' ? undefined : start.health_path,
    ready_timeout: `${start.ready_timeout}s`,
    reset,
  };
}
