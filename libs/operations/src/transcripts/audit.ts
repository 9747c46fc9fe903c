import { homedir } from 'node:os';
import { isAbsolute, normalize } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { realPath, type Experiments, type ExperimentState } from '@onceover/experiments';
import { audit, toolEventOf, type AuditedExperiment, type AuditedRun, type ToolUse } from '@onceover/scorer';
import { oneLine, type Step } from '@onceover/transcript';
import { withExperiments } from '../experiments/open.js';
import type { Context } from '../operation.js';
import type { ConversationAudit } from './audit-shapes.js';
import { withReader, type HomeInput } from './with-reader.js';

export interface AuditInput extends HomeInput {
  session: string;
  /** Only these tool events go on the timeline. */
  rows?: number[];
  limit?: number;
}

const REPLY_CHARS = 300;

function resolved(path: string): string {
  const whole = path.replace(/^~(?=\/)/, homedir);
  return isAbsolute(whole) ? realPath(normalize(whole)) : whole;
}

function toolUse({ session, tool, label, status, action, paths, command, call, result }: Step): ToolUse {
  const [first, last] = [(call ?? result)!, (result ?? call)!];
  return {
    ...{ session, tool, label, status, command },
    row: last.row,
    startedAt: first.at,
    endedAt: last.at,
    written: action === 'edit' ? paths.map(resolved) : undefined,
    input: call?.text ?? '',
    output: result?.text ?? '',
  };
}

async function storedRuns(experiments: Experiments, { id, runs }: ExperimentState): Promise<AuditedRun[]> {
  const stored: AuditedRun[] = [];
  for (let number = 1; number <= runs; number++) {
    const { status, result } = (await experiments.past(id, number))!;
    const startedAt = Date.parse(result.startedAt);
    stored.push({ id: result.id, number, status, startedAt, endedAt: startedAt + result.durationMs });
  }
  return stored;
}

/** The runs, and the chosen rows or else those that the facts cite. The latest of the rest fill up to a limit. */
function selected(
  { facts, timeline }: Pick<ConversationAudit, 'facts' | 'timeline'>,
  { rows, limit }: AuditInput,
): ConversationAudit['timeline'] {
  const stray = rows?.find((row) => !timeline.some((event) => event.kind !== 'run' && event.row === row));
  if (stray !== undefined)
    throw new OnceoverError(
      'bad_input',
      `Row ${stray} is no tool event of this conversation. "onceover experiment audit" shows their rows.`,
    );
  const wanted = new Set(rows ?? facts.flatMap((fact) => fact.rows.map(({ row }) => row)));
  const first = timeline.filter((event) => event.kind === 'run' || wanted.has(event.row));
  if (limit === undefined) return first;
  const kept = new Set([...new Set([...first, ...timeline.toReversed()])].slice(0, limit));
  return timeline.filter((event) => kept.has(event));
}

/** An audit is made to be passed on, so its text is masked for every caller. */
export async function auditConversation(
  experiments: Experiments,
  state: ExperimentState,
  input: AuditInput,
  context: Context,
): Promise<ConversationAudit> {
  const { project, caseFile, preparedAt } = await experiments.frozen(state.id);
  const experiment: AuditedExperiment = {
    id: state.id,
    status: state.status,
    preparedAt: Date.parse(preparedAt),
    project,
    caseFile,
    home: realPath(experiments.history.home),
  };
  const runs = await storedRuns(experiments, state);
  const { conversation, steps, lastReply, lastAt, undoneSteps } = await withReader(
    { ...input, masked: true },
    context,
    (reader) => reader.activity(input.session, (step) => toolEventOf(toolUse(step), experiment)),
  );
  const whole = audit(experiment, runs, {
    events: steps.filter((event) => event !== undefined),
    lastAt: Math.max(lastAt, conversation.endedAt ?? 0),
    hasEnded: conversation.endedAt !== null,
    lastReply,
    undoneSteps,
  });
  const timeline = selected(whole, input);
  return {
    session: conversation.id,
    lastReply: lastReply && {
      session: lastReply.session,
      row: lastReply.row,
      text: oneLine(lastReply.text, REPLY_CHARS),
    },
    facts: whole.facts,
    timeline,
    omitted: whole.timeline.length - timeline.length,
  };
}

/** A run from a terminal or the dashboard has no session, and does not hide the one before it. */
async function lastSession(experiments: Experiments, { id, runs }: ExperimentState): Promise<string | undefined> {
  for (let number = runs; number >= 1; number--) {
    const session = (await experiments.past(id, number))?.trial.source.session;
    if (session) return session;
  }
  return undefined;
}

export const handle = (
  input: Partial<AuditInput> & { id: string },
  context: Context,
): Promise<ExperimentState & ConversationAudit> =>
  withExperiments(async (experiments) => {
    const state = await experiments.status(input.id);
    const session = input.session ?? (await lastSession(experiments, state)) ?? context.session;
    if (!session)
      throw new OnceoverError(
        'bad_input',
        'session: no Hermes session asked for any of its runs. Name one from "onceover transcript list".',
      );
    return { ...state, ...(await auditConversation(experiments, state, { ...input, session }, context)) };
  });
