import { mkdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { OnceoverError, type Case } from '@onceover/contract';
import { ProcessGroup } from '../host/group.js';
import { LogTail } from '../host/log-tail.js';
import type { Scratch } from '../host/scratch.js';
import { Placeholders } from '../placeholders.js';
import { inheritedEnvironment } from './environment.js';

const COMMAND_LIMIT_MS = 5 * 60_000;

/** A problem that the app's own output helps to explain. */
export class AppError extends OnceoverError {
  constructor(
    code: string,
    message: string,
    readonly site: Site,
  ) {
    super(code, message);
  }
}

/** Where one scenario's commands run: its data folder, port, environment and log. */
export class Site {
  readonly data: string;
  readonly log = new LogTail();
  readonly values = new Placeholders();
  readonly #temporary: string;

  constructor(
    readonly testCase: Case,
    readonly scratch: Scratch,
    readonly port: number,
  ) {
    this.data = scratch.folder('data');
    this.#temporary = scratch.folder('tmp');
    mkdirSync(join(this.data, 'home'));
    this.values.set('data', this.data).set('port', String(port));
  }

  /** A file that the case names for upload. */
  fileAt(path: string): string {
    const file = resolve(this.testCase.folder, this.values.fill(path));
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) return file;
    throw new OnceoverError('no_file', `There is no file ${file} to upload. Its path starts at the case's folder.`);
  }

  /** A run has many scenarios, and each may hold a large database. */
  async clear(): Promise<void> {
    await Promise.all([this.data, this.#temporary].map((folder) => rm(folder, { recursive: true, force: true })));
  }

  start(argv: string[]): ProcessGroup {
    const { app, folder } = this.testCase;
    const cwd = resolve(folder, this.values.fill(app.cwd));
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
      throw new OnceoverError(
        'no_folder',
        `The folder ${cwd} does not exist. Mend app.cwd; it starts at the case's folder.`,
      );
    const env = {
      ...inheritedEnvironment(),
      // An app that saves under the home folder must not touch the user's real data.
      HOME: join(this.data, 'home'),
      TMPDIR: this.#temporary,
      PORT: String(this.port),
      PYTHONUNBUFFERED: '1',
      ...this.values.fillDeep(app.env),
    };
    return new ProcessGroup(this.scratch, { argv: this.values.fillDeep(argv), cwd, env, log: this.log });
  }

  async run(argv: string[], field: string): Promise<void> {
    const group = this.start(argv);
    const timer = setTimeout(() => void group.kill(), COMMAND_LIMIT_MS);
    const { succeeded, text } = await group.ended;
    clearTimeout(timer);
    if (succeeded) return;
    const mend = /(not|non-?|be) ?empty/i.test(this.log.lines.join())
      ? "{data} holds the app's home folder. If the command needs an empty one, give it {data}/app."
      : 'It must finish with code 0, within 5 minutes.';
    throw new AppError('command_failed', `"${argv[0]}" in ${field} ${text}. ${mend}`, this);
  }
}
