import { spawn, type ChildProcess } from 'node:child_process';
import type { LogTail } from './log-tail.js';
import type { Scratch } from './scratch.js';

interface Launch {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  log: LogTail;
  /** How many more pipes to open after the three standard ones. */
  extraPipes?: number;
}

interface Ending {
  succeeded: boolean;
  /** Completes a sentence about the program: "exited with code 1". */
  text: string;
}

/** A program and all that it starts, as one process group. */
export class ProcessGroup {
  readonly child: ChildProcess;
  readonly ended: Promise<Ending>;
  ending: Ending | undefined;

  constructor(scratch: Scratch, { argv: [program = '', ...args], cwd, env, log, extraPipes = 0 }: Launch) {
    scratch.assertOpen();
    const pipes = Array<'pipe'>(2 + extraPipes).fill('pipe');
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', ...pipes] });
    const { pid } = child;
    this.child = child;
    if (pid) scratch.adopt(pid);
    for (const output of [child.stdout, child.stderr])
      output?.setEncoding('utf8').on('data', (text) => log.append(text));
    this.kill = async () => {
      if (pid) scratch.release(pid);
      await this.ended;
    };
    this.ended = new Promise<Ending>((resolve) => {
      child.once('error', ({ code }: NodeJS.ErrnoException) => {
        const text = code === 'ENOENT' ? `was not found on PATH or in ${cwd}` : `could not be started (${code})`;
        resolve({ succeeded: false, text });
      });
      child.once('exit', (code, signal) => {
        if (pid) scratch.release(pid);
        const ending = { succeeded: code === 0, text: signal ? `was ended by ${signal}` : `exited with code ${code}` };
        // Its last words may still be in the pipes, unless something outside the group holds those open.
        const timer = setTimeout(resolve, 100, ending);
        child.once('close', () => {
          clearTimeout(timer);
          resolve(ending);
        });
      });
    }).then((ending) => (this.ending = ending));
  }

  /** SIGKILL: the app gets no chance to save on its way out, as in a real crash. */
  readonly kill: () => Promise<void>;
}
