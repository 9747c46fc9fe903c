import * as v from 'valibot';
import { count, EVERYONE, flag, text } from '../fields.js';
import { operation } from '../operation.js';
import { Conversation, Row, TranscriptPage } from './shapes.js';

const whole = (description: string): v.GenericSchema<number> => {
  const problem = 'expected a whole number.';
  return v.pipe(v.number(problem), v.safeInteger(problem), v.minValue(0, problem), v.description(description));
};

export const homeFields = {
  hermesHome: v.optional(text("Hermes's home folder (default: HERMES_HOME, or ~/.hermes)")),
  profile: v.optional(text('a named Hermes profile')),
};
export const toolRows = v.optional(
  v.pipe(
    v.array(v.pipe(v.union([v.number(), v.string()]), v.transform(Number), whole('a row'))),
    v.description("with a session: attach only these rows' tool events (default: those that the facts cite)"),
  ),
);
const session = text("a Hermes session's id");
const reading = { callers: EVERYONE, needsApproval: false };
const handlers = (): Promise<typeof import('./handlers.js')> => import('./handlers.js');

const list = operation({
  summary: 'List Hermes conversations, newest first',
  input: v.strictObject({
    limit: count('how many to show', 20),
    offset: v.optional(whole('how many to skip'), 0),
    all: flag('also subagents, and archived and hidden conversations'),
    ...homeFields,
  }),
  output: v.object({
    home: v.string(),
    conversations: v.array(Conversation),
    hasMore: v.boolean(),
    profiles: v.array(v.object({ name: v.string(), home: v.string() })),
  }),
  ...reading,
  load: async () => ({ handle: (await handlers()).list }),
});

const ShowInput = v.strictObject({
  session: v.optional(session),
  pid: v.optional(whole('in place of a session: the live one that this Hermes process holds')),
  limit: count('how many messages to show', 50),
  before: v.optional(text('the messages older than this cursor')),
  since: v.optional(text('the messages newer than this cursor; "start" is the beginning')),
  from: v.optional(text("this cursor's message and the newer ones")),
  full: flag('do not cut long tool output'),
  follow: flag('keep printing as the conversation goes on'),
  ...homeFields,
});
export type ShowInput = v.InferOutput<typeof ShowInput>;

const show = operation({
  summary: 'Show the prompts, replies and tool calls of a Hermes conversation',
  input: ShowInput,
  output: TranscriptPage,
  positionals: ['session'],
  ...reading,
  load: () => import('./show.js'),
});

const rows = operation({
  summary: "Print a session's whole display projection, hidden rows included",
  input: v.strictObject({
    session,
    chain: flag('with the sessions that it continues and that continue it'),
    ...homeFields,
  }),
  output: v.object({ rows: v.array(Row) }),
  positionals: ['session'],
  callers: ['person'],
  needsApproval: false,
  load: async () => ({ handle: (await handlers()).rows }),
});

const output = operation({
  summary: 'Print the whole text of one row of a conversation, such as a long tool output',
  input: v.strictObject({
    session,
    row: whole("the row's number"),
    offset: v.optional(whole('how many characters to skip'), 0),
    limit: v.optional(whole('how many characters to give (default: all, or 20000 for a model)')),
    ...homeFields,
  }),
  output: v.object({
    row: v.number(),
    role: v.string(),
    tool: v.optional(v.string()),
    text: v.string(),
    chars: v.number(),
    nextOffset: v.optional(v.number()),
  }),
  positionals: ['session', 'row'],
  ...reading,
  load: async () => ({ handle: (await handlers()).output }),
});

const search = operation({
  summary: 'Find text in Hermes conversations, newest first',
  input: v.strictObject({
    text: text('the text to find, in any case'),
    session: v.optional(text('only this conversation')),
    limit: count('how many messages to show', 20),
    ...homeFields,
  }),
  output: v.object({
    hits: v.array(
      v.object({ session: v.string(), row: v.number(), role: v.string(), at: v.number(), snippet: v.string() }),
    ),
    hasMore: v.boolean(),
  }),
  positionals: ['text'],
  ...reading,
  load: async () => ({ handle: (await handlers()).search }),
});

const exportMarkdown = operation({
  summary: 'Write a conversation as Markdown, with secrets masked',
  input: v.strictObject({
    session,
    out: v.optional(text('the file to write (default: print it)')),
    full: flag('do not cut long tool output'),
    ...homeFields,
  }),
  output: v.object({ markdown: v.optional(v.string()), file: v.optional(v.string()) }),
  positionals: ['session'],
  callers: ['person'],
  needsApproval: false,
  load: () => import('./export.js'),
});

export const TRANSCRIPT_OPERATIONS = {
  'transcript.list': list,
  'transcript.show': show,
  'transcript.rows': rows,
  'transcript.output': output,
  'transcript.search': search,
  'transcript.export': exportMarkdown,
};
