import { messageOf, type RunResult } from '@onceover/contract';
import type { OutputOf } from '../table.js';
import { inert } from './results.js';
import type { Speaker } from './speaker.js';
import type { Call, Toolbox } from './toolbox.js';

export interface Typed {
  /** What followed `/onceover`. */
  text: string;
  /** There is positive evidence that the caller sits at this machine. */
  isLocal: boolean;
  hasLease: boolean;
}

interface Scene extends Typed {
  toolbox: Toolbox;
  speaker: Speaker;
  call: Call;
  id: string;
  rest: string;
}

interface Command {
  takes?: 'ID' | 'ID TEXT';
  /** An operator's action has a form for the terminal, which anyone who is not local is given instead. */
  terminal?: string;
  run(scene: Scene): Promise<string>;
}

/** A slash command never passes the host's prompt, so a tool runs here only on a grant from the terminal. */
async function spend<Output>(
  tool: string,
  args: object,
  { toolbox, call }: Scene,
  say: (output: Output) => string,
): Promise<string> {
  const { data, error, next } = await toolbox.call(tool, args, call);
  if (!error) return say(data as Output);
  const approve = /onceover approve \S+$/.exec(next);
  return approve ? `Nothing ran. Approve the plan in a terminal, then try again: hermes ${approve[0]}` : error.message;
}

async function status({ toolbox, call, hasLease }: Scene): Promise<string> {
  const { experiments } = await toolbox.operate('experiment.list', { limit: 5 }, call);
  const { proxies, traces } = await toolbox.operate('proxy.status', {}, call);
  const shared = hasLease ? await toolbox.operate('lease.status', {}, call) : undefined;
  return [
    ...experiments.map(({ id, status, name }) => `Experiment ${id} ${status} ${name ?? ''}`),
    ...proxies.map(({ url, target }) => `Proxy ${url} to ${target}`),
    `Traces: ${traces}`,
    `Speaker: ${shared?.lease?.active ? shared.lease.owner : 'nobody'}`,
    ...(shared?.pending.slice(0, 5).map(({ id, text }) => `Question ${id}: ${text.slice(0, 200)}`) ?? []),
  ].join('\n');
}

const COMMANDS: Record<string, Command> = {
  status: { run: status },
  runs: {
    async run({ toolbox, call }) {
      const { runs } = await toolbox.operate('list', {}, call);
      return runs.map(({ id, verdict, name }) => `${id} ${verdict} ${name}`).join('\n') || 'No runs yet.';
    },
  },
  run: {
    takes: 'ID',
    terminal: 'experiment run ID (or: run CASE)',
    run: (scene) =>
      /\.(ya?ml|json)$/i.test(scene.id)
        ? spend<RunResult>(
            'onceover_run',
            { case: scene.id },
            scene,
            ({ verdict, id }) => `${verdict}. Details: hermes onceover report ${id}`,
          )
        : spend<OutputOf<'experiment.run'>>(
            'onceover_experiment_run',
            { id: scene.id },
            scene,
            ({ status, reason }) => `${status}: ${reason}`,
          ),
  },
  simulate: {
    terminal: 'demo recorder',
    async run({ toolbox, call }) {
      const { ok, failed, replay } = await toolbox.operate('demo.recorder', {}, call);
      return `The simulation ${ok ? 'went well' : 'failed'}. Trace ${failed.id} crashed, and its replay got ${replay.newStatus}.`;
    },
  },
  replay: {
    takes: 'ID',
    terminal: 'replay ID',
    run: (scene) =>
      spend<OutputOf<'replay'>>(
        'onceover_replay',
        { id: scene.id },
        scene,
        ({ newStatus }) => `The replay got ${newStatus}.`,
      ),
  },
  here: { terminal: 'lease run --name NAME', run: ({ speaker, toolbox, call }) => speaker.join(toolbox, call) },
  leave: { terminal: 'lease status (and end the process that speaks)', run: ({ speaker }) => speaker.leave() },
  answer: {
    takes: 'ID TEXT',
    terminal: 'lease answer ID TEXT',
    async run({ toolbox, call, id, rest }) {
      await toolbox.operate('lease.answer', { question: id, text: rest }, call, { caller: 'person' });
      return `The answer to ${id} is saved.`;
    },
  },
};

const USAGE = `/onceover ${Object.entries(COMMANDS)
  .map(([name, { takes }]) => (takes ? `${name} ${takes}` : name))
  .join(' | ')}`;

export async function runCommand(typed: Typed, host: Pick<Scene, 'toolbox' | 'speaker' | 'call'>): Promise<string> {
  const [, word, id = '', rest = ''] = /^(\S*)\s*(\S*)\s*([^]*)$/.exec(typed.text.trim())!;
  const name = word || 'status';
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command || (command.takes && !id) || (command.takes === 'ID TEXT' && !rest)) return USAGE;
  if (command.terminal && !typed.isLocal)
    return `Only the operator may do that. In a terminal on Hermes's machine: hermes onceover ${command.terminal}`;
  return inert(await command.run({ ...typed, ...host, id, rest }).catch(messageOf));
}
