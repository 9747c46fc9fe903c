import type { Evidence, ExperimentStatus, RunResult } from '@onceover/contract';
import { findLostEffect } from './surviving-effect.js';

export interface JudgedRun {
  evidence: Evidence;
  result: RunResult;
}

/** What an experiment's earlier runs say about a later one. All of them were judged by the same rules. */
export interface Precedents {
  /** The first run that reproduced the failure. */
  failure?: JudgedRun;
  /** Whether the later run's very source has reproduced it too. */
  failedOnSameSource: boolean;
}

export interface Standing {
  status: ExperimentStatus;
  reason: string;
  /** The run's result. What the repair lost is among the control's findings. */
  result: RunResult;
}

/** A fault caused a finding in an app that otherwise works. */
export const isReproduction = ({ verdict, control }: RunResult): boolean =>
  verdict === 'FAIL' && control.verdict === 'PASS';

function whyUnproven({ reason, scenarios, control }: RunResult): string {
  const unproven = [...scenarios, control].find(({ verdict }) => verdict === 'ERROR' || verdict === 'INVALID');
  return reason ?? unproven?.reason ?? 'The run proved nothing.';
}

function heldToFailure({ evidence, result }: JudgedRun, failure: JudgedRun | undefined): RunResult {
  if (!failure || result.control.verdict !== 'PASS') return result;
  const findings = findLostEffect(failure.evidence, evidence);
  if (findings.length === 0) return result;
  return { ...result, verdict: 'FAIL', control: { verdict: 'FAIL', findings, notes: [] } };
}

function whyNoProof({ scenarios }: RunResult, { failure, failedOnSameSource }: Precedents): string | undefined {
  if (!failure) return 'The case passes, but it was never seen to fail. Run it on the broken source first.';
  if (failedOnSameSource)
    return 'The case passes, but the same source has failed it too. The cause is chance, or lies outside the source.';
  const untried = failure.result.scenarios.find(
    ({ fault, verdict }) => verdict === 'FAIL' && !scenarios.some((scenario) => scenario.fault === fault),
  );
  return untried && `The case passes, but ${untried.fault}, which failed before, could not be applied this time.`;
}

/** What one run proves about the source that it ran on. */
export function standingOf(run: JudgedRun, precedents: Precedents): Standing {
  const result = heldToFailure(run, precedents.failure);
  const { verdict, control, scenarios } = result;
  if (control.verdict === 'FAIL')
    return { status: 'FAIL', reason: `The control failed. ${control.findings[0]?.message ?? ''}`.trim(), result };
  if (isReproduction(result)) {
    const faults = new Set(scenarios.filter((one) => one.verdict === 'FAIL').map(({ fault }) => fault));
    const still = precedents.failure ? 'still ' : '';
    return { status: 'REPRODUCED', reason: `The case ${still}fails under ${[...faults].join(', ')}.`, result };
  }
  if (verdict !== 'PASS')
    return { status: verdict === 'ERROR' ? 'ERROR' : 'INVALID', reason: whyUnproven(result), result };
  const doubt = whyNoProof(result, precedents);
  if (doubt) return { status: 'PASS_WITHOUT_REPAIR_PROOF', reason: doubt, result };
  const reason = 'The same case failed before the change and passes after it, and the app saves all that it did.';
  return { status: 'VERIFIED', reason, result };
}
