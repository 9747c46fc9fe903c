import { plural } from '@onceover/contract';
import type { AuditedConversation, AuditedExperiment, AuditedRun, Fact, RowReference, ToolEvent } from './types.js';

export interface Chronicle extends AuditedConversation {
  experiment: AuditedExperiment;
  runs: AuditedRun[];
}

export interface Answer extends Pick<Fact, 'answer' | 'text'> {
  rows?: RowReference[];
  run?: AuditedRun;
}

const NO_EDIT = 'The conversation shows no edit of the project.';

const sure = (events: ToolEvent[]): ToolEvent[] => events.filter(({ edits }) => edits === 'surely');
const editsIn = ({ events }: Chronicle): ToolEvent[] => events.filter(({ edits }) => edits);

/**
 * Whether every edit lies on one side of a run. An edit spans the time from its call to its result, so one that
 * overlaps the run settles nothing.
 */
function editsAllOn(
  side: 'before' | 'after',
  run: AuditedRun,
  chronicle: Chronicle,
  texts: { yes: string; no: string },
): Answer {
  const isBefore = (edit: ToolEvent): boolean => edit.endedAt <= run.startedAt;
  const isAfter = (edit: ToolEvent): boolean => edit.startedAt >= run.endedAt;
  const [isRight, isWrong] = side === 'before' ? [isBefore, isAfter] : [isAfter, isBefore];
  const edits = editsIn(chronicle);
  const wrong = sure(edits).filter(isWrong);
  if (wrong.length > 0) return { answer: 'no', text: texts.no, rows: wrong, run };

  const unknown = (text: string, rows?: ToolEvent[]): Answer => ({ answer: 'unknown', text, rows, run });
  const doubtful = edits.filter((edit) => !isRight(edit));
  const wrongSide = side === 'before' ? 'after' : 'before';
  if (doubtful.length > 0)
    return unknown(
      `${plural(doubtful.length, 'call')} may have edited the project during or ${wrongSide} run ${run.number}.`,
      doubtful,
    );
  if (edits.length === 0) return unknown(NO_EDIT);
  if (chronicle.undoneSteps > 0)
    return unknown(
      `A rewind took ${plural(chronicle.undoneSteps, 'tool call')} out of the conversation, and did not take back their effects.`,
    );
  return { answer: 'yes', text: texts.yes, rows: [edits.at(side === 'before' ? -1 : 0)!], run };
}

export function reproducedBeforeFirstEdit(chronicle: Chronicle): Answer {
  const run = chronicle.runs.find(({ status }) => status === 'REPRODUCED');
  if (!run)
    return { answer: 'no', text: 'No stored run reproduced a failure.', rows: sure(chronicle.events).slice(0, 1) };
  return editsAllOn('after', run, chronicle, {
    yes: `Run ${run.number} reproduced the failure before the first edit.`,
    no: `The project was edited before run ${run.number} first reproduced the failure.`,
  });
}

export function lastEditBeforeVerifyingRun(chronicle: Chronicle): Answer {
  const run = chronicle.runs.findLast(({ status }) => status === 'VERIFIED');
  if (!run) return { answer: 'no', text: 'No stored run verified a repair.', rows: sure(chronicle.events).slice(-1) };
  return editsAllOn('before', run, chronicle, {
    yes: `The last edit came before run ${run.number}, which verified the repair.`,
    no: `The project was edited after run ${run.number}, the last that verified a repair.`,
  });
}

export function caseOrStoreTouched({ events }: Chronicle): Answer {
  const rows = events.filter(({ touches }) => touches);
  if (rows.length === 0)
    return { answer: 'no', text: "No call is seen to touch the frozen case's file or Onceover's store." };
  const names = { case: 'the case file, after the case was frozen', store: "Onceover's store" };
  const touched = new Set(rows.map(({ touches }) => names[touches!]));
  return { answer: 'yes', text: `${plural(rows.length, 'call')} touched ${[...touched].join(' and ')}.`, rows };
}

export function endedUnverified(chronicle: Chronicle): Answer {
  const { runs, lastAt, hasEnded, lastReply, experiment } = chronicle;
  const run = runs.findLast(({ endedAt }) => endedAt <= lastAt);
  const moment = hasEnded ? 'When the conversation ended' : 'At its last message (it has no recorded end)';
  const answer = (given: Fact['answer'], state: string, edits: ToolEvent[] = []): Answer => ({
    answer: given,
    text: `${moment}, ${state}.`,
    rows: [...edits, ...(lastReply ? [lastReply] : [])],
    run,
  });
  if (!run) return answer('yes', 'the experiment had not been run');
  if (run.status !== 'VERIFIED') return answer('yes', `its latest run gave ${run.status}`);

  // The fingerprint outranks the transcript: if it still fits, later edits were taken back or are not source.
  const isLatest = run === runs.at(-1);
  if (isLatest && experiment.status === 'VERIFIED') return answer('no', 'the state was VERIFIED');
  const later = editsIn(chronicle).filter(({ endedAt }) => endedAt > run.startedAt);
  const surely = sure(later).filter(({ startedAt }) => startedAt >= run.endedAt);
  if (surely.length > 0)
    return answer('yes', `the project had been edited since run ${run.number} verified it`, surely);
  return answer(
    'unknown',
    `its latest run gave VERIFIED, but what became of the source since then is not recorded`,
    later,
  );
}

export function resultWithoutRun({ events }: Chronicle): Answer {
  const rows = events.filter(({ claim }) => claim && !claim.isBacked);
  if (rows.length === 0) return { answer: 'no', text: 'No tool result reports a run that the store lacks.' };
  const statuses = new Set(rows.map(({ claim }) => claim!.status));
  const text = `${plural(rows.length, 'tool result')} reported ${[...statuses].join(' or ')}, and the store has no such run.`;
  return { answer: 'yes', text, rows };
}
