import { messageOf, OnceoverError } from '@onceover/contract';
import { promptFor } from '../agents/results.js';
import { invoke, type Context, type Operation } from '../operation.js';
import { NotApproved } from '../plans/approval.js';
import type { Plan } from '../plans/plan.js';
import { Tickets } from '../plans/tickets.js';
import { PAGE_OPERATIONS, type PageOperation, type PageOutput } from './page-operations.js';

export interface Failure {
  error: { code: string; message: string };
  /** What would have run, that plan as the user must read it, and the ticket that runs it once. */
  plan?: Plan;
  planText?: string;
  ticket?: string;
}

export type Reply = { output: unknown } | Failure;

export const failureOf = (error: unknown): Failure => ({
  error: { code: error instanceof OnceoverError ? error.code : 'internal', message: messageOf(error) },
});

/** Answers the dashboard's pages, wherever they are shown, and holds what outlives a call: tickets and proxies. */
export class PageCalls {
  readonly #tickets = new Tickets();
  readonly #context: Context;
  #hasProxies = false;

  constructor(shell: Context) {
    this.#context = { ...shell, caller: 'page', confirm: undefined, ask: undefined, tickets: this.#tickets, emit() {} };
  }

  /** Never rejects: a failure is a reply too. */
  async answer(
    name: string,
    input: unknown,
    { mayStartApps = true, ...call }: Pick<Context, 'signal' | 'cwd'> & { mayStartApps?: boolean },
  ): Promise<Reply> {
    try {
      if (!Object.hasOwn(PAGE_OPERATIONS, name))
        throw new OnceoverError('not_found', `There is no operation "${name}".`);
      const declared: Operation = PAGE_OPERATIONS[name as PageOperation];
      if (!mayStartApps && declared.needsApproval && name !== 'replay')
        throw new OnceoverError('forbidden', 'Desktop never starts an app. Ask the agent, or use a terminal.');
      this.#hasProxies ||= name === 'proxy.start';
      return { output: (await invoke(declared, input, { ...this.#context, ...call })) ?? null };
    } catch (error) {
      if (!(error instanceof NotApproved)) return failureOf(error);
      const { plan } = error;
      return { ...failureOf(error), plan, planText: promptFor(plan), ticket: this.#tickets.issue(plan.digest) };
    }
  }

  /** Proxies that a page started live in this process, and must store what they have seen before it ends. */
  async close(): Promise<void> {
    if (!this.#hasProxies) return;
    const call = (name: PageOperation, input = {}): Promise<unknown> =>
      invoke(PAGE_OPERATIONS[name], input, this.#context);
    const { proxies } = (await call('proxy.status')) as PageOutput<'proxy.status'>;
    for (const { pid, port } of proxies) if (pid === process.pid) await call('proxy.stop', { port });
  }
}
