import { OnceoverError, type RunResult } from '@onceover/contract';
import type { TraceNotice } from '@onceover/recorder/recording';
import type { BrowserPool, Progress } from '@onceover/runner';
import * as v from 'valibot';
import type { TranscriptPage } from './transcripts/shapes.js';
import type { LeaseEvent } from './lease/declarations.js';
import { explainIssue } from './parameters.js';
import type { Plan } from './plans/plan.js';
import type { Tickets } from './plans/tickets.js';

export type Caller = 'person' | 'model' | 'page';

export type OperationEvent =
  | Progress
  | LeaseEvent
  | { event: 'result'; result: RunResult }
  | { event: 'transcript'; page: TranscriptPage }
  | { event: 'dashboard'; url: string; port: number; token: string }
  | { event: 'notice'; text: string }
  | { event: 'recording'; url: string; port: number; target: string; pid: number }
  | { event: 'trace'; trace: TraceNotice }
  | { event: 'proxy_stopped'; port: number }
  | { event: 'records_lost'; lost: number; reason: string }
  | { event: 'watching'; paths: string[] };

/** What a shell gives to every operation. */
export interface Context {
  caller: Caller;
  /** Where relative paths start. */
  cwd: string;
  /** The folder of the example cases that ship with the product. */
  examples: string;
  /** The folder of the dashboard's built page. */
  page?: string;
  signal: AbortSignal;
  emit(event: OperationEvent): void;
  /** Shows a plan to the user, and gives their answer. Absent when there is nobody to ask. */
  confirm?(plan: Plan): Promise<boolean>;
  /** Asks the user for a line of text. Absent when there is nobody to ask. */
  ask?(question: string): Promise<string>;
  /** The approvals that this shell has handed out. */
  tickets?: Tickets;
  /** The shell wants the plan alone, so nothing may run, even where no approval is needed. */
  onlyPlan?: boolean;
  /** The browser that a long-lived shell keeps warm. */
  browsers?: BrowserPool;
  /** The Hermes conversation that the call comes from. */
  session?: string;
}

/** Taken from a method, so that any operation can stand as a plain `Operation`. */
type Handler<Input, Output> = { handle(input: Input, context: Context): Promise<Output> }['handle'];

type InputSchema = v.StrictObjectSchema<v.ObjectEntries, undefined>;

/** What a model is told besides an operation's summary. */
export interface Guidance {
  /** When to use it, in the words that a model would search for. */
  use?: string;
  next?: string;
  /** Hermes leaves a plugin's skills out of its index, so a tool has to name them. */
  skill?: 'repair' | 'traffic';
  /** Its output is Onceover's own, with no app data or conversation in it. */
  trusted?: true;
}

export interface Operation<Input extends InputSchema = InputSchema, Output extends v.GenericSchema = v.GenericSchema> {
  summary: string;
  input: Input;
  output: Output;
  /** The input fields that a command line takes by position. */
  positionals?: string[];
  callers: readonly Caller[];
  /** Whether it starts processes or sends writes. One that a model or a page may call passes `requireApproval`. */
  needsApproval: boolean;
  /** It changes nothing of the user's, so an agent's host need not ask before calling it. */
  readOnly?: true;
  guidance?: Guidance;
  /** It goes on until the context's signal aborts, and then ends in good order. Its events are its output meanwhile. */
  runsUntilStopped?: boolean;
  /** Its events are all that it is for, so it ends when nobody reads them. */
  needsReader?: boolean;
  /** Loads the handler. Nothing heavy is imported until an operation is called. */
  load(): Promise<Handler<v.InferOutput<Input>, v.InferOutput<Output>>>;
  exitCode?(output: v.InferOutput<Output>): number;
}

export const operation = <Input extends InputSchema, Output extends v.GenericSchema>(
  declared: Operation<Input, Output>,
): Operation<Input, Output> => declared;

export async function invoke(declared: Operation, input: unknown, context: Context): Promise<unknown> {
  if (!declared.callers.includes(context.caller))
    throw new OnceoverError(
      'forbidden',
      `A ${context.caller} may not call this. Ask the user to run it in a terminal.`,
    );
  const parsed = v.safeParse(declared.input, input);
  if (!parsed.success)
    throw new OnceoverError('bad_input', parsed.issues.map((issue) => explainIssue(declared, issue)).join('\n'));
  const handle = await declared.load();
  return handle(parsed.output, context);
}
