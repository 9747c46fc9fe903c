import { cellText, type Exchange, type Finding, type ScenarioEvidence } from '@onceover/contract';
import { DEFECTS, type Defect } from './defects.js';
import { bodyFields, queryFields } from './learn/payload.js';
import { attemptsAt } from './learn/writes.js';
import type { Observation } from './observation.js';

const KEY_NAME =
  /idempot|intent|nonce|(request|client|operation|event|message|submission)[-_]?(id|key|token)|(^|[-_.])key$/i;

function keysIn(exchange: Exchange): string {
  return [...exchange.headers, ...bodyFields(exchange), ...queryFields(exchange)]
    .filter(([name]) => KEY_NAME.test(name) && !/api|sec-/i.test(name))
    .map(([, value]) => cellText(value))
    .join();
}

/** What is known of a scenario beyond its own evidence. */
export interface Siblings {
  /** Whether the same write survived a lost reply with no restart. */
  survivesLostReply: boolean;
}

function whyRepeated({ fault, write, pass }: ScenarioEvidence, observation: Observation, siblings: Siblings): Defect {
  if (fault === 'restart_after_commit' && siblings.survivesLostReply) return 'receipts_in_memory';
  const keys = new Set(attemptsAt(write, pass!).map(keysIn));
  if (keys.size > 1) return 'key_changes_on_retry';
  if (/^One action (debited|raised|counted)/.test(observation.message)) return 'relative_update_repeated';
  return keys.has('') ? 'no_operation_identity' : 'key_not_honoured';
}

export const asFinding = (observation: Observation, defect: Defect): Finding => ({
  ...observation,
  defect,
  repair: DEFECTS[defect],
});

/** Names the defect that an observation most likely comes from. */
export function diagnose(observation: Observation, scenario: ScenarioEvidence, siblings: Siblings): Finding {
  const delivered = scenario.pass!.exchanges[scenario.fired!.exchange]?.fate !== 'dropped';
  const defects: Record<Observation['kind'], () => Defect> = {
    repeated: () => whyRepeated(scenario, observation, siblings),
    missing: () => (delivered ? 'half_finished_write' : 'client_cannot_recover'),
    altered: () => (delivered ? whyRepeated(scenario, observation, siblings) : 'client_cannot_recover'),
    undone: () => 'toggle_undoes_itself',
    false_success: () => 'false_success',
    retry_failed: () => (delivered ? 'retry_trips_over_first_attempt' : 'client_cannot_recover'),
    wrong_record: () => 'retry_trips_over_first_attempt',
    intent_swallowed: () => 'over_eager_deduplication',
    not_idempotent: () => 'not_idempotent',
    expectation: () => 'broken_expectation',
  };
  return asFinding(observation, defects[observation.kind]());
}
