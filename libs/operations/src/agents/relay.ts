import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { messageOf, OnceoverError } from '@onceover/contract';
import type { TraceNotice } from '@onceover/recorder/recording';
import { PageCalls } from '../dashboard/page-calls.js';
import type { Context, OperationEvent } from '../operation.js';
import { runCommand, type Typed } from './commands.js';
import { excerpt } from './excerpt.js';
import { Reminders } from './reminders.js';
import { failure, inert, promptFor } from './results.js';
import { Speaker } from './speaker.js';
import { Toolbox, type Call } from './toolbox.js';
import { TOOLS } from './tools.js';
import { dutiesOf, resume, type Duties } from './upkeep.js';

/** The plugin's `relay.py` sends the same number. */
const PROTOCOL = 2;

/** One line from the plugin. Each but `cancel` is answered with `{id, result}` or `{id, error}`. */
type Request = { id: number; protocol: number; cwd: string; name: string; session?: string | null } & (
  | { method: 'plan'; tool: string; args: object }
  | { method: 'tool'; tool: string; args: object; approved: string[] }
  | { method: 'reminder'; paths: string[] }
  | { method: 'commanded'; folder: string }
  | { method: 'resume'; duties: Duties }
  | { method: 'excerpt' }
  | ({ method: 'command' } & Typed)
  | { method: 'page'; surface: 'tab' | 'desktop'; operation: string; input: object }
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

const send = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);
/** A line that answers no request. */
const tell = (news: object): void => send({ id: null, ...news });

function announce({ findings, skipped, ...trace }: TraceNotice): void {
  tell({ event: 'trace.captured', payload: { ...trace, skipped } });
  if (findings.length > 0) tell({ event: 'contract.drift', payload: { ...trace, findings } });
}

export async function handle(_: object, shell: Context): Promise<undefined> {
  const toolbox = new Toolbox(shell);
  const speaker = new Speaker();
  const reminders = new Reminders(toolbox);
  const pages = new PageCalls(shell);
  const running = new Map<number, { stopping: AbortController; done: Promise<unknown> }>();
  let resuming: Promise<unknown> | undefined;
  let notice: string | undefined;
  let toldDuties = 'null';
  let isEnding = false;

  /** What stops as this process ends is still wanted of the next. */
  function tellDuties(): void {
    const duties = dutiesOf(toolbox, speaker);
    if (resuming || isEnding || JSON.stringify(duties) === toldDuties) return;
    toldDuties = JSON.stringify(duties);
    tell({ duties });
  }

  function takeNotice(): string | undefined {
    const taken = notice;
    notice = undefined;
    return taken;
  }

  function emit(event: OperationEvent): void {
    if (event.event === 'trace') announce(event.trace);
    if (event.event === 'proxy_stopped') tellDuties();
  }

  async function answer(request: Request, signal: AbortSignal): Promise<unknown> {
    if (request.protocol !== PROTOCOL)
      throw new OnceoverError('bad_input', 'The plugin is from another release. Run "onceover hermes install".');
    const call: Call = { cwd: request.cwd, name: request.name, session: request.session ?? undefined, signal, emit };
    if (resuming) await resuming;
    switch (request.method) {
      case 'resume':
        toldDuties = JSON.stringify(request.duties);
        return (resuming = resume(request.duties, toolbox, speaker, call).then((text) => {
          [notice, resuming] = [inert(text), undefined];
        }));
      case 'plan':
        return planFor(toolbox, request.tool, request.args, call);
      case 'tool': {
        call.answerTo = ({ digest }) => request.approved.includes(digest) || undefined;
        const result = await toolbox.call(request.tool, request.args, call);
        reminders.notice(result.data, call);
        return { notice: takeNotice(), ...result };
      }
      case 'reminder':
        return reminders.atEndOfTurn(request.paths, call);
      case 'commanded':
        return reminders.afterCommand(request.folder, call);
      case 'excerpt':
        return excerpt(toolbox, call);
      case 'page':
        return pages.answer(request.operation, request.input, {
          signal,
          cwd: request.cwd,
          mayStartApps: request.surface === 'tab',
        });
      case 'command':
        return [takeNotice(), await runCommand(request, { toolbox, speaker, call })].filter(Boolean).join('\n');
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
      .then((reply) => {
        tellDuties();
        send(reply);
      })
      .finally(() => running.delete(id));
    running.set(id, { stopping, done });
  });

  // The pipe closes however Hermes ends.
  await once(lines, 'close');
  isEnding = true;
  for (const { stopping } of running.values()) stopping.abort();
  await Promise.all([speaker.leave(), ...[...running.values()].map(({ done }) => done)]);
  await Promise.all([toolbox.close(), pages.close()]);
}
