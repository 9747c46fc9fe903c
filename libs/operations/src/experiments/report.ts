import { OnceoverError } from '@onceover/contract';
import type { Assessed } from '@onceover/experiments';
import { accountsOf } from '../formats/account.js';
import { experimentDocument } from '../formats/experiment-document.js';
import { writeDocuments, type DocumentFiles } from '../formats/output.js';
import type { Context } from '../operation.js';
import type { AuditInput } from '../transcripts/audit.js';
import type { Report } from './declarations.js';
import { withExperiments } from './open.js';

const reported = ({ trial, status, reason, result, failure }: Assessed): Report['run'] => ({
  number: trial.number,
  status,
  reason,
  result,
  accounts: accountsOf(trial.evidence),
  failure: failure ? { number: failure.number, result: failure.result } : null,
  source: trial.source,
});

export async function handle(
  input: { id: string; run?: number } & DocumentFiles & Partial<AuditInput>,
  context: Context,
): Promise<Report> {
  const { session } = input;
  if (input.rows && !session) throw new OnceoverError('bad_input', 'rows: name the session that they belong to.');
  const report = await withExperiments(async (experiments): Promise<Report> => {
    const state = await experiments.status(input.id);
    // A project that has gone leaves its history readable. A record that was changed does not.
    const past = await experiments.past(state.id, input.run).catch((error: { code?: string }) => {
      if (error.code !== 'unavailable' || state.status !== 'UNAVAILABLE') throw error;
      return undefined;
    });
    const run = past ? reported(past) : null;
    if (!session) return { ...state, run };
    const { auditConversation } = await import('../transcripts/audit.js');
    return { ...state, run, conversation: await auditConversation(experiments, state, { ...input, session }, context) };
  });
  await writeDocuments(input, { experiment: report }, experimentDocument(report), context);
  return report;
}
