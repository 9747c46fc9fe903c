import type { ExperimentStatus } from '@onceover/contract';

const RUN_AGAIN = 'call onceover_experiment_run.';

/** What a model should do about an experiment. */
export const NEXT_BY_STATUS: Record<ExperimentStatus, string> = {
  PREPARED: `Before changing the app, ${RUN_AGAIN}`,
  REPRODUCED: `Repair the app's source, not the case. Then ${RUN_AGAIN}`,
  VERIFIED:
    'Tell the user. Any further edit makes this stale. onceover_experiment_export keeps it as a regression test.',
  PASS_WITHOUT_REPAIR_PROOF: 'Tell the user that the case passes, and that no failure was reproduced before.',
  STALE: `The source has changed since the last run, so ${RUN_AGAIN}`,
  FAIL: `Read the findings and repair the app. Then ${RUN_AGAIN}`,
  INVALID: 'The run proved nothing. Mend what the reason names; a changed case needs onceover_experiment_prepare.',
  ERROR: `Mend the set-up that the reason names (onceover_doctor checks the machine). Then ${RUN_AGAIN}`,
  UNAVAILABLE: 'The evidence cannot be read. Tell the user the reason, and claim nothing.',
};
