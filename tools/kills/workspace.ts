import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { invoke, OPERATIONS, type OperationName, type OutputOf } from '@onceover/operations';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export interface Command {
  child: ChildProcess;
  /** The whole lines of JSON that it has printed so far. */
  printed<Line>(): Line[];
  /** Its exit code, or null if a signal ended it. */
  ended: Promise<number | null>;
  log(): string;
}

/** A repository with the example shop's cases, a home and a temporary folder, whose paths hold spaces and accents. */
export class Workspace {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'é k')));
  readonly cwd = join(this.root, 'shop');
  readonly home = join(this.root, 'home');
  readonly temporary = join(this.root, 't');
  readonly out = join(this.root, 'out');
  readonly #commands: Command[] = [];

  constructor() {
    for (const folder of [this.cwd, this.home, this.temporary, this.out]) mkdirSync(folder);
    const start = JSON.stringify([process.execPath, here('../../apps/examples/dist/checkout.js')]);
    for (const [name, example] of [
      ['api', 'checkout-api-broken'],
      ['page', 'checkout-broken'],
    ]) {
      const text = readFileSync(here(`../../apps/examples/cases/${example}.yaml`), 'utf8');
      const faults = 'faults: [restart_after_commit]\n';
      writeFileSync(join(this.cwd, `${name}.yaml`), text.replace(/node \.\.\S+/, start) + faults);
    }
    execFileSync('git', ['init', '-q'], { cwd: this.cwd });
  }

  start(args: string[], home = this.home): Command {
    const child = spawn(process.execPath, [here('../../apps/cli/bin/onceover.js'), ...args, '--json'], {
      cwd: this.cwd,
      env: { ...process.env, ONCEOVER_HOME: home, TMPDIR: this.temporary },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    const command: Command = {
      child,
      printed: () => (stdout.match(/.*\n/g) ?? []).map((line) => JSON.parse(line)),
      ended: once(child, 'close').then(([code]) => code as number | null),
      log: () => `${args.join(' ')}\n${stdout.slice(0, 1000)}${stderr}`,
    };
    this.#commands.push(command);
    return command;
  }

  /** Calls an operation in this process, which spares a start. Calls on different homes must not overlap. */
  call<Name extends OperationName>(name: Name, input: object = {}, home = this.home): Promise<OutputOf<Name>> {
    process.env.ONCEOVER_HOME = home;
    const context = { cwd: this.cwd, examples: '', signal: new AbortController().signal, emit() {} };
    return invoke(OPERATIONS[name], input, { ...context, caller: 'person' }) as Promise<OutputOf<Name>>;
  }

  /** The living processes that have the temporary folder in their arguments or environment. */
  processes(): { pid: number; line: string }[] {
    const args = [process.platform === 'darwin' ? '-axwwE' : 'axwwe', '-o', 'pid=,command='];
    const lines = execFileSync('ps', args, { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n');
    // `ps` prints an accent as the locale allows.
    const mark = this.temporary.slice(this.temporary.lastIndexOf('é') + 1);
    return lines.filter((line) => line.includes(mark)).map((line) => ({ pid: parseInt(line), line }));
  }

  async close(): Promise<void> {
    for (const { child } of this.#commands) child.kill('SIGKILL');
    await Promise.all(this.#commands.map(({ ended }) => ended));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
