import { once } from 'node:events';
import { acceptedContent, CLIENT_CAPABILITIES_META_KEY, inputRequired, Server } from '@modelcontextprotocol/server';
import type { ClientCapabilities } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Context } from '../operation.js';
import type { Plan } from '../plans/plan.js';
import { describeTools } from './catalogue.js';
import { stepsTo } from './progress.js';
import { productVersion } from './product.js';
import { promptFor } from './results.js';
import { Toolbox } from './toolbox.js';

const INSTRUCTIONS =
  'Onceover shows whether a web app saves exactly what its user meant after a retry, a duplicate or a crash. ' +
  'To check and repair an app: onceover_schema, write a case, onceover_experiment_prepare, onceover_experiment_run, ' +
  'repair the app, and run again until VERIFIED.';

/** The question is named after the digest, so an answer counts for that plan alone. */
const questionOf = ({ digest }: Plan): string => `approve-${digest}`;

const ask = (plan: Plan): ReturnType<typeof inputRequired> =>
  inputRequired({
    inputRequests: {
      [questionOf(plan)]: inputRequired.elicit({
        message: promptFor(plan),
        requestedSchema: {
          type: 'object',
          properties: { approve: { type: 'boolean', title: 'Run this plan', default: false } },
          required: ['approve'],
        },
      }),
    },
  });

/** A client that names no mode has forms. */
const hasForms = ({ elicitation }: ClientCapabilities = {}): boolean =>
  Boolean(elicitation && (elicitation.form || !elicitation.url));

function serverOf(toolbox: Toolbox, shell: Context, running: Set<Promise<unknown>>): Server {
  const server = new Server(
    { name: 'onceover', version: productVersion(shell) },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', () => ({
    tools: describeTools().map(({ name, description, parameters, readOnly }) => ({
      name,
      description,
      inputSchema: parameters,
      annotations: { readOnlyHint: readOnly },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const { signal, inputResponses, envelope } = mcpReq;
    const progressToken = mcpReq._meta?.progressToken;
    let unanswered: Plan | undefined;
    const calling = toolbox.call(params.name, params.arguments ?? {}, {
      name: process.env.ONCEOVER_NAME || 'mcp',
      cwd: shell.cwd,
      signal,
      emit: stepsTo((step) => {
        if (progressToken === undefined) return;
        // A client that has gone cancels the call too.
        mcpReq.notify({ method: 'notifications/progress', params: { progressToken, ...step } }).catch(() => {});
      }),
      answerTo(plan) {
        if (inputResponses?.[questionOf(plan)])
          return acceptedContent(inputResponses, questionOf(plan))?.approve === true;
        unanswered = plan;
        return undefined;
      },
    });
    running.add(calling);
    const result = await calling.finally(() => running.delete(calling));
    const declared = (envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
    const canAsk = hasForms(declared ?? server.getClientCapabilities());
    if (unanswered && canAsk && result.error?.code === 'approval_required') return ask(unanswered);
    return { isError: !result.ok, content: [{ type: 'text', text: JSON.stringify(result) }] };
  });
  return server;
}

export async function handle(_: object, shell: Context): Promise<undefined> {
  const toolbox = new Toolbox(shell);
  const running = new Set<Promise<unknown>>();
  const served = serveStdio(() => serverOf(toolbox, shell, running));
  await Promise.race([once(process.stdin, 'end'), once(shell.signal, 'abort')]);
  // Closing aborts each call, which then drops its scratch data.
  await served.close();
  await Promise.all(running);
  await toolbox.close();
}
