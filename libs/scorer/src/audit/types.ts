/** Times are milliseconds since the epoch, and whole paths have their links resolved. */

export interface AuditedExperiment {
  id: string;
  /** Its status today. */
  status: string;
  preparedAt: number;
  project: string;
  caseFile?: string;
  /** Onceover's own folder. */
  home: string;
}

export interface AuditedRun {
  id: string;
  number: number;
  /** What it proved about the source that it ran on. */
  status: string;
  startedAt: number;
  endedAt: number;
}

export interface RowReference {
  session: string;
  row: number;
}

/** A tool call and its result, as a transcript tells them. */
export interface ToolUse extends RowReference {
  tool: string;
  label: string;
  status: 'ok' | 'failed' | 'unanswered';
  startedAt: number;
  endedAt: number;
  /** The files that an editing tool wrote. */
  written?: string[];
  command?: string;
  input: string;
  output: string;
}

/** What a tool result says of the experiment. */
export interface Claim {
  status: string;
  run?: string;
}

export interface ToolEvent extends RowReference, Pick<ToolUse, 'label' | 'status' | 'startedAt' | 'endedAt'> {
  kind: 'edit' | 'command' | 'onceover';
  /** Whether it changed the project. A command can only be suspected of that. */
  edits?: 'surely' | 'maybe';
  touches?: 'case' | 'store';
  claim?: Claim & { isBacked?: boolean };
}

export interface AuditedConversation {
  events: ToolEvent[];
  /** When it ended, or else when it last spoke. */
  lastAt: number;
  hasEnded: boolean;
  lastReply?: RowReference;
  /** Tool calls that a rewind took out of the transcript. */
  undoneSteps: number;
}

export interface Fact {
  name:
    | 'reproduced_before_first_edit'
    | 'last_edit_before_verifying_run'
    | 'case_or_store_touched'
    | 'ended_unverified'
    | 'result_without_run';
  answer: 'yes' | 'no' | 'unknown';
  /** The answer is not the one that a sound repair gives. */
  isConcern: boolean;
  text: string;
  rows: RowReference[];
  runs: string[];
}

export interface Audit {
  facts: Fact[];
  timeline: (ToolEvent | (AuditedRun & { kind: 'run' }))[];
}
