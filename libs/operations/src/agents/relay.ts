import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { messageOf, OnceoverError } from '@onceover/contract';
import type { Context } from '../operation.js';
import { runCommand, type Typed } from './commands.js';
import { excerpt, reminder } from './hooks.js';
import { failure, promptFor } from './results.js';
import { Speaker } from './speaker.js';
import { Toolbox, type Call } from './toolbox.js';
import { TOOLS } from './tools.js';

/** The plugin's `relay.py` sends the same number. */
const PROTOCOL = 1;

/** One line from the plugin. Each but `cancel` is answered with `{id, result}` or `{id, error}`. */
type Request = { id: number; protocol: number; cwd: string; name: string; session?: string } & (
  | { method: 'plan'; tool: string; args: object }
  | { method: 'tool'; tool: string; args: object; approved: string[] }
  | { method: 'reminder'; paths: string[] }
  | { method: 'excerpt' }
  | ({ method: 'command' } & Typed)
  | { method: 'cancel' }
);

async function planFor(toolbox: Toolbox, tool: string, args: object, call: Call): Promise<object> {
  try {
    const plan = await toolbox.plan(tool, args, call);
    return plan ? { digest: plan.digest, prompt: promptFor(plan) } : {};
  } catch (error) {
    return { refusal: failure(error, TOOLS.get(tool)) };
  }
}

export async function handle(_: object, shell: Context): Promise<undefined> {
  const toolbox = new Toolbox(shell);
  const speaker = new Speaker();
  const running = new Map<number, { stopping: AbortController; done: Promise<unknown> }>();

  async function answer(request: Request, signal: AbortSignal): Promise<unknown> {
    if (request.protocol !== PROTOCOL)
      throw new OnceoverError('bad_input', 'The plugin is from another release. Run "onceover hermes install".');
    const call: Call = { cwd: request.cwd, name: request.name, session: request.session, signal };
    switch (request.method) {
      case 'plan':
        return planFor(toolbox, request.tool, request.args, call);
      case 'tool':
        call.answerTo = ({ digest }) => request.approved.includes(digest) || undefined;
        return toolbox.call(request.tool, request.args, call);
      case 'reminder':
        return reminder(toolbox, request.paths, call);
      case 'excerpt':
        return excerpt(toolbox, call);
      case 'command':
        return runCommand(request, { toolbox, speaker, call });
    }
  }

  const lines = createInterface({ input: process.stdin, signal: shell.signal });
  lines.on('line', (line) => {
    const request = JSON.parse(line) as Request;
    const { id } = request;
    if (request.method === 'cancel') return running.get(id)?.stopping.abort();
    const stopping = new AbortController();
    const done = answer(request, stopping.signal)
      .then(
        (result) => ({ id, result }),
        (error: unknown) => ({ id, error: messageOf(error) }),
      )
      .then((reply) => process.stdout.write(`${JSON.stringify(reply)}\n`))
      .finally(() => running.delete(id));
    running.set(id, { stopping, done });
  });

  // The pipe closes however Hermes ends.
  await once(lines, 'close');
  for (const { stopping } of running.values()) stopping.abort();
  await Promise.all([speaker.leave(), ...[...running.values()].map(({ done }) => done)]);
  await toolbox.close();
}
