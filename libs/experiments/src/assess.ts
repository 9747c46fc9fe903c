import { EVIDENCE_VERSION } from '@onceover/contract';
import { isReproduction, judge, RULES_VERSION, standingOf, type Standing } from '@onceover/scorer';
import type { Ledger, Trial } from './ledger.js';

export interface Assessed extends Standing {
  trial: Trial;
  /** The run that this one was held to. */
  failure?: Trial;
}

/** The run as today's rules judge it. Undefined for evidence that they cannot read. */
function byPresentRules(trial: Trial): Trial | undefined {
  if (trial.evidence.version !== EVIDENCE_VERSION) return undefined;
  return trial.result.rules === RULES_VERSION ? trial : { ...trial, result: judge(trial.evidence) };
}

export function firstReproduction(ledger: Ledger, end: number, fingerprint?: string): Trial | undefined {
  for (const failure of ledger.failures(end, fingerprint)) {
    const judged = byPresentRules(failure);
    if (judged && isReproduction(judged.result)) return judged;
  }
  return undefined;
}

/** What one run proved about the source that it ran on. */
export function assess(ledger: Ledger, number: number): Assessed {
  const trial = ledger.trial(number);
  const judged = byPresentRules(trial);
  const stale = (reason: string): Assessed => ({ status: 'STALE', reason, trial, result: (judged ?? trial).result });
  if (!judged) return stale('This release cannot judge the evidence of that run. Run the experiment again.');
  const { editedDuring, fingerprint } = trial.source;
  if (editedDuring.length > 0)
    return stale(
      `The source changed during the run: ${editedDuring.join(', ')}. Run it again. What the app itself writes belongs in .gitignore.`,
    );
  const failure = firstReproduction(ledger, number);
  const mayBeChance = failure !== undefined && judged.result.verdict === 'PASS';
  const failedOnSameSource = mayBeChance && firstReproduction(ledger, number, fingerprint) !== undefined;
  return { ...standingOf(judged, { failure, failedOnSameSource }), trial, failure };
}
