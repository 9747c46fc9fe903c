import { RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { faults, givenCase, text } from '../fields.js';
import { operation, type Guidance, type Operation } from '../operation.js';
import { OPERATIONS, type OperationName } from '../table.js';

/** What the host knows, so that a model need not. */
export interface Identity {
  /** What this agent is called in the shared record. */
  name: string;
  session?: string;
}

export interface Tool extends Guidance {
  name: string;
  operation: Operation;
  /** The operation's input, less what a model may not set. */
  entries: v.ObjectEntries;
  supplied(identity: Identity): Record<string, string | undefined>;
}

/** A model approves nothing, picks no database, names no file to overwrite and starts no endless call. */
const WITHHELD = ['approve', 'db', 'out', 'html', 'markdown', 'junit', 'follow'];

interface Supplied {
  withheld: string[];
  values: Tool['supplied'];
}
const SUPPLIED: Partial<Record<OperationName, Supplied>> = {
  'lease.report': {
    withheld: ['source', 'conversation'],
    values: ({ name, session }) => ({ source: name, conversation: session }),
  },
  'lease.withdraw': { withheld: ['source'], values: ({ name }) => ({ source: name }) },
};

/** A person's `run` takes folders, and typing it approves them. A model's takes one case, and yields a plan. */
const run = operation({
  summary: OPERATIONS.run.summary,
  input: v.strictObject({
    case: givenCase,
    faults,
    url: v.optional(text("an app that is running, in place of the case's own")),
  }),
  output: RunResultSchema,
  callers: ['model'],
  needsApproval: true,
  guidance: {
    use: 'Checks once whether a web app duplicates or loses data on a retry, double submit, race or crash.',
    next: 'Report the verdict and findings. To repair a FAIL, start with onceover_experiment_prepare.',
  },
  load: async () => (await import('../runs/run-approved.js')).handle,
});

function toolOf(name: OperationName, declared: Operation): Tool {
  const { withheld = [], values = () => ({}) } = SUPPLIED[name] ?? {};
  const entries = Object.entries(declared.input.entries).filter(([key]) => ![...WITHHELD, ...withheld].includes(key));
  return {
    ...declared.guidance,
    name: `onceover_${name.replace(/\W/g, '_')}`,
    operation: declared,
    entries: Object.fromEntries(entries),
    supplied: values,
  };
}

/** Every operation that a model may call, by its tool's name. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(
  Object.entries<Operation>({ ...OPERATIONS, run })
    .filter(([, { callers }]) => callers.includes('model'))
    .map(([name, declared]) => toolOf(name as OperationName, declared))
    .map((tool) => [tool.name, tool]),
);
