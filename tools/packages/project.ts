import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLONE = fileURLToPath(new URL('../..', import.meta.url));
export const TARBALLS = join(CLONE, 'dist/packages');

export interface Manifest {
  name: string;
  version: string;
  exports: Record<string, unknown>;
  dependencies?: Record<string, string>;
}

export const manifestOf = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;

/** `npm run` adds the clone's programs to PATH, and settings that point npm back at the clone. */
function strangersEnvironment(): NodeJS.ProcessEnv {
  const isOurs = /^(?:npm_(?:package_|lifecycle_|config_(?:local_)?prefix$)|NODE_PATH$|NODE_ENV$|FORCE_COLOR$)/;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs.test(name))),
    PATH: process.env
      .PATH!.split(delimiter)
      .filter((folder) => !folder.endsWith('node_modules/.bin'))
      .join(delimiter),
  };
}

/** An empty project outside the clone, with spaces and an accent in its path. */
export class Project {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'onceover packagé ')));
  readonly folder = join(this.root, 'my project');
  readonly env: NodeJS.ProcessEnv = {
    ...strangersEnvironment(),
    TARBALLS,
    ONCEOVER_HOME: join(this.root, 'home'),
    HERMES_HOME: join(this.root, 'hermes'),
    npm_config_ignore_scripts: 'true',
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };

  constructor() {
    this.write('package.json', '{ "private": true }');
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  /** Gives what the script printed. Rejects, with all its output, on another exit code. */
  shell(script: string, { exitCode = 0, env = {} } = {}): Promise<string> {
    const options = { cwd: this.folder, env: { ...this.env, ...env }, timeout: 500_000 };
    return new Promise((resolve, reject) => {
      execFile('bash', ['-ec', script], options, (error, stdout, stderr) => {
        const ending = error ? (error.code ?? error.signal) : 0;
        if (ending === exitCode) resolve(stdout);
        else reject(new Error(`"${script}" ended with ${ending}:\n${stdout}${stderr}`));
      });
    });
  }

  /** Install scripts are off, since better-sqlite3 12 may compile for minutes. The clone has that binary already. */
  async supplySqlite(owner = this.folder): Promise<void> {
    const [ours, theirs] = [CLONE, owner].map((at) => join(at, 'node_modules/better-sqlite3')) as [string, string];
    if (!existsSync(theirs) || existsSync(join(theirs, 'prebuilds'))) return;
    const binary = 'build/Release/better_sqlite3.node';
    if (manifestOf(ours).version === manifestOf(theirs).version) cpSync(join(ours, binary), join(theirs, binary));
    else await this.shell('cd "$OWNER" && npm rebuild --no-ignore-scripts better-sqlite3', { env: { OWNER: owner } });
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}
