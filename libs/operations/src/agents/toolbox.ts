import { OnceoverError } from '@onceover/contract';
import type { BrowserPool } from '@onceover/runner';
import { invoke, type Context, type OperationEvent } from '../operation.js';
import { ApprovalWaived, NotApproved } from '../plans/approval.js';
import type { Plan } from '../plans/plan.js';
import { OPERATIONS, type OperationName, type OutputOf } from '../table.js';
import { requestGrant, spendGrant } from './grants.js';
import { failure, success, type ToolResult } from './results.js';
import { TOOLS, type Identity, type Tool } from './tools.js';

export interface Call extends Identity {
  cwd: string;
  signal: AbortSignal;
  /** Hears of progress. A proxy goes on calling it after its call has ended. */
  emit?(event: OperationEvent): void;
  /** The user's answer to this plan, if the host has one. */
  answerTo?(plan: Plan): boolean | undefined;
}

function prepare(name: string, args: object, call: Call): { tool: Tool; input: object } {
  const tool = TOOLS.get(name);
  if (!tool)
    throw new OnceoverError('not_found', `There is no tool ${name}. After an upgrade, install the plugin again.`);
  // Some models send null for a parameter that they mean to leave out.
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const unknown = given.find(([key]) => !Object.hasOwn(tool.entries, key));
  if (unknown) throw new OnceoverError('bad_input', `${unknown[0]}: ${name} has no such parameter.`);
  const supplied = Object.entries(tool.supplied(call)).filter(([, value]) => value);
  return { tool, input: Object.fromEntries([...supplied, ...given]) };
}

async function isApproved(plan: Plan, { answerTo }: Call): Promise<boolean> {
  const answer = answerTo?.(plan);
  if (answer !== undefined) return answer;
  if (await spendGrant(plan)) return true;
  await requestGrant(plan);
  throw new NotApproved('approval_required', 'Nothing ran: this plan, as it now stands, has no approval.', plan);
}

/** Runs tools for one host, and holds what outlives a call: the browser and the proxies. */
export class Toolbox {
  readonly #shell: Context;
  /** The input of each running proxy, by its port. */
  readonly proxies = new Map<number, { port: number }>();
  #browsers: Promise<BrowserPool> | undefined;

  constructor(shell: Context) {
    this.#shell = shell;
  }

  #context({ cwd, signal, session, emit = () => {} }: Call): Context {
    return { caller: 'model', cwd, signal, session: session || undefined, examples: this.#shell.examples, emit };
  }

  /** What a call would need approval for. Nothing runs. */
  async plan(name: string, args: object, call: Call): Promise<Plan | undefined> {
    const { tool, input } = prepare(name, args, call);
    if (!tool.operation.needsApproval) return undefined;
    try {
      const output = await invoke(tool.operation, input, { ...this.#context(call), onlyPlan: true });
      throw new OnceoverError('no_plan', `There is no plan to approve: ${JSON.stringify(output)}`);
    } catch (error) {
      if (error instanceof NotApproved) return error.plan;
      if (error instanceof ApprovalWaived) return undefined;
      throw error;
    }
  }

  /** Never rejects: a failure is a result too. */
  async call(name: string, args: object, call: Call): Promise<ToolResult> {
    try {
      const { tool, input } = prepare(name, args, call);
      const browsers = tool.operation.needsApproval ? await this.#pool() : undefined;
      const confirm = (plan: Plan): Promise<boolean> => isApproved(plan, call);
      const output = await (tool.operation === OPERATIONS['proxy.start']
        ? this.#startProxy(input, call)
        : invoke(tool.operation, input, { ...this.#context(call), browsers, confirm }));
      // After the reply has gone, so that opening tabs does not hold it up.
      if (browsers) setImmediate(() => void browsers.warm());
      return success(tool, output);
    } catch (error) {
      const cause = call.signal.aborted ? new OnceoverError('cancelled', 'The call was cancelled.') : error;
      return failure(cause, TOOLS.get(name));
    }
  }

  /** An operation's own output, for the host's hooks and commands. */
  operate<Name extends OperationName>(
    name: Name,
    input: object,
    call: Call,
    more?: Partial<Context>,
  ): Promise<OutputOf<Name>> {
    return invoke(OPERATIONS[name], input, { ...this.#context(call), ...more }) as Promise<OutputOf<Name>>;
  }

  async #startProxy(input: object, call: Call): Promise<unknown> {
    const entry = { ...input, port: 0 };
    const emit = (event: OperationEvent): void => {
      // By now another proxy may have the port.
      if (event.event === 'proxy_stopped' && this.proxies.get(entry.port) === entry) this.proxies.delete(entry.port);
      call.emit?.(event);
    };
    const status = await this.operate('proxy.start', input, call, { emit });
    this.proxies.set((entry.port = status.port), entry);
    return status;
  }

  #pool(): Promise<BrowserPool> {
    return (this.#browsers ??= import('@onceover/runner').then(({ BrowserPool }) => new BrowserPool()));
  }

  /** Proxies are stopped in good order, so that their last records are stored. */
  async close(): Promise<void> {
    (await this.#browsers)?.close();
    if (this.proxies.size === 0) return;
    const call = { name: '', cwd: this.#shell.cwd, signal: new AbortController().signal };
    const { proxies } = await this.operate('proxy.status', {}, call);
    for (const { port, pid } of proxies) if (pid === process.pid) await this.operate('proxy.stop', { port }, call);
  }
}
