import * as v from 'valibot';
import { flag, text } from '../fields.js';
import { operation } from '../operation.js';
import { PlanSchema } from '../plans/plan.js';
import { homeFields } from '../transcripts/declarations.js';

export const AGENT_OPERATIONS = {
  'hermes.install': operation({
    summary: 'Write the plugin into Hermes Agent',
    input: v.strictObject({
      ...homeFields,
      out: v.optional(text('write a portable copy to this folder instead; it finds onceover on PATH')),
    }),
    output: v.object({ folder: v.string(), tools: v.number(), portable: v.boolean() }),
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./install.js')).handle,
  }),
  'hermes.relay': operation({
    summary: 'Serve the plugin on stdin and stdout. The plugin starts this itself',
    input: v.strictObject({}),
    output: v.undefined(),
    callers: ['person'],
    needsApproval: false,
    runsUntilStopped: true,
    load: async () => (await import('./relay.js')).handle,
  }),
  mcp: operation({
    summary: 'Serve the tools to an agent, by MCP on stdin and stdout',
    input: v.strictObject({}),
    output: v.undefined(),
    callers: ['person'],
    needsApproval: false,
    runsUntilStopped: true,
    load: async () => (await import('./mcp.js')).handle,
  }),
  approve: operation({
    summary: 'Let an agent run, once, a plan that it has asked for',
    input: v.strictObject({
      digest: text("the plan's digest, as the agent gave it"),
      yes: flag('in place of a yes at the terminal'),
    }),
    output: v.object({ plan: PlanSchema }),
    positionals: ['digest'],
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./grants.js')).handle,
  }),
};
