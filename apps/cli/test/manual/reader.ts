import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BIN, eventually } from '../cli.js';
import { linesOf } from './pages.js';

const STAYS = /^onceover (?:dashboard|proxy start|lease (?:run|watch|wait))|--watch|--follow/;
const VERDICT = /# ([A-Z_]{4,})$/;

/**
 * Types a page's commands into a shell, in order. None may end in an error, and one whose comment is a verdict must print it.
 * `adapt` is called before each line, and gives the line to type, or nothing to pass over it.
 */
export async function follow(page, space, { adapt = (line) => line, env = {} } = {}) {
  symlinkSync(BIN, join(space.temporary, 'onceover'));
  const PATH = space.temporary + delimiter + process.env.PATH;
  const options = { cwd: space.cwd, env: { ...process.env, PATH, ONCEOVER_HOME: space.home, ...env } };
  const assignments = [];
  const typed = [];
  for (const shown of linesOf(page)) {
    const line = await adapt(shown);
    if (/^\w+=/.test(line ?? '')) assignments.push(line);
    if (!/^(?:onceover|curl) /.test(line ?? '')) continue;
    const shell = spawn('bash', ['-ec', [...assignments, `exec ${line}`].join('\n')], options);
    const ended = once(shell, 'close');
    const result = { line, output: '' };
    typed.push(result);
    for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (bytes) => (result.output += bytes));
    if (STAYS.test(line)) {
      onTestFinished(async () => void (shell.kill(), await ended));
      if (!/lease (?:watch|wait)/.test(line)) await eventually(() => expect(result.output, line).not.toBe(''));
      expect(shell.exitCode, `${line}\n${result.output}`).toBe(null);
      continue;
    }
    const [code] = await ended;
    expect([0, 1], `${line}\n${result.output}`).toContain(code);
    expect(result.output, line).toContain(VERDICT.exec(line)?.[1] ?? '');
  }
  return (pattern) => typed.findLast(({ line }) => pattern.test(line)).output;
}
