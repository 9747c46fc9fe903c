import { isBacked } from './claim.js';
import * as facts from './facts.js';
import type { Audit, AuditedConversation, AuditedExperiment, AuditedRun, Fact } from './types.js';

/** Each fact, with the answer that a sound repair gives. */
const QUESTIONS: [Fact['name'], (chronicle: facts.Chronicle) => facts.Answer, Fact['answer']][] = [
  ['reproduced_before_first_edit', facts.reproducedBeforeFirstEdit, 'yes'],
  ['last_edit_before_verifying_run', facts.lastEditBeforeVerifyingRun, 'yes'],
  ['case_or_store_touched', facts.caseOrStoreTouched, 'no'],
  ['ended_unverified', facts.endedUnverified, 'no'],
  ['result_without_run', facts.resultWithoutRun, 'no'],
];

const byStart = (a: { startedAt: number }, b: { startedAt: number }): number => a.startedAt - b.startedAt;

/** Sets a conversation against an experiment's stored runs, oldest first. Only those runs say what was proved. */
export function audit(experiment: AuditedExperiment, runs: AuditedRun[], conversation: AuditedConversation): Audit {
  const events = conversation.events
    .map(({ claim, ...event }) => ({
      ...event,
      claim: claim && { ...claim, isBacked: isBacked(claim, event.endedAt, runs) },
    }))
    .sort(byStart);
  const chronicle = { ...conversation, events, experiment, runs };
  return {
    facts: QUESTIONS.map(([name, ask, sound]) => {
      const { answer, text, rows = [], run } = ask(chronicle);
      const references = rows.map(({ session, row }) => ({ session, row }));
      return {
        name,
        answer,
        isConcern: answer !== sound && answer !== 'unknown',
        text,
        rows: references,
        runs: run ? [run.id] : [],
      };
    }),
    timeline: [...events, ...runs.map((run) => ({ ...run, kind: 'run' as const }))].sort(byStart),
  };
}
