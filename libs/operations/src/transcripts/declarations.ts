import * as v from 'valibot';
import { count, EVERYONE, flag, text } from '../fields.js';
import { operation } from '../operation.js';
import { Conversation, Row, TranscriptPage } from './shapes.js';

const fromZero = (description: string): v.GenericSchema<number> => {
  const problem = 'expected a whole number.';
  return v.pipe(v.number(problem), v.safeInteger(problem), v.minValue(0, problem), v.description(description));
};

export const homeFields = {
  hermesHome: v.optional(text("Hermes's home folder (default: HERMES_HOME, or ~/.hermes)")),
  profile: v.optional(text('a named Hermes profile')),
};
export const toolRows = v.optional(
  v.pipe(
    v.array(v.pipe(v.union([v.number(), v.string()]), v.transform(Number), fromZero('a row'))),
    v.description("with a session: attach only these rows' tool events (default: those that the facts cite)"),
  ),
);
const session = text("a Hermes session's id");

const ShowInput = v.strictObject({
  session: v.optional(session),
  pid: v.optional(fromZero('in place of a session: the live one that this Hermes process holds')),
  limit: count('how many messages to show', 50),
  before: v.optional(text('the messages older than this cursor')),
  since: v.optional(text('the messages newer than this cursor; "start" is the beginning')),
  from: v.optional(text("this cursor's message and the newer ones")),
  full: flag('do not cut long tool output'),
  follow: flag('keep printing as the conversation goes on'),
  ...homeFields,
});
export type ShowInput = v.InferOutput<typeof ShowInput>;

export const TRANSCRIPT_OPERATIONS = {
  'transcript.list': operation({
    summary: 'List Hermes conversations, newest first',
    input: v.strictObject({
      limit: count('how many to show', 20),
      offset: v.optional(fromZero('how many to skip'), 0),
      all: flag('also subagents, and archived and hidden conversations'),
      ...homeFields,
    }),
    output: v.object({
      home: v.string(),
      conversations: v.array(Conversation),
      hasMore: v.boolean(),
      profiles: v.array(v.object({ name: v.string(), home: v.string() })),
    }),
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Finds a past chat session.', next: 'Call onceover_transcript_show with a session.' },
    load: async () => (await import('./handlers.js')).list,
  }),
  'transcript.show': operation({
    summary: 'Show the prompts, replies and tool calls of a Hermes conversation',
    input: ShowInput,
    output: TranscriptPage,
    positionals: ['session'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Reads chat history.', next: 'For a tool output in full, call onceover_transcript_output.' },
    load: async () => (await import('./show.js')).handle,
  }),
  'transcript.rows': operation({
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
    load: async () => (await import('./handlers.js')).rows,
  }),
  'transcript.output': operation({
    summary: 'Print the whole text of one row of a conversation, such as a long tool output',
    input: v.strictObject({
      session,
      row: fromZero("the row's number"),
      offset: v.optional(fromZero('how many characters to skip'), 0),
      limit: v.optional(fromZero('how many characters to give (default: all, or 20000 for a model)')),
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
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Reads on from an offset.' },
    load: async () => (await import('./handlers.js')).output,
  }),
  'transcript.search': operation({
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
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Searches chat history.', next: 'Call onceover_transcript_show with a session.' },
    load: async () => (await import('./handlers.js')).search,
  }),
  'transcript.export': operation({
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
    load: async () => (await import('./export.js')).handle,
  }),
};
