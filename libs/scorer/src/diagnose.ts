import { cellText, isSinkTable } from '@onceover/contract';
import type { Exchange, FaultName, Finding, ScenarioEvidence, ScenarioResult } from '@onceover/contract';
import { DEFECTS, type Defect } from './defects.js';
import { bodyFields, queryFields } from './learn/payload.js';
import { attemptsAt } from './learn/writes.js';
import type { Observation } from './observation.js';
import { isReceiptTable } from './state/bookkeeping.js';

const KEY_NAME =
  /idempot|intent|nonce|(request|client|operation|event|message|submission)[-_]?(id|key|token)|(^|[-_.])key$/i;

const KEY_VALUE = /^(\{intent\}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/i;

/** What it means when an app survives a lost reply, and repeats its work under one of these. */
const REPEATS_ONLY_UNDER: Partial<Record<FaultName, Defect>> = {
  restart_after_commit: 'receipts_in_memory',
  gateway_error: 'false_failure',
  silent_resend: 'transport_repeats',
  concurrent_duplicate: 'check_then_insert',
  double_submit: 'double_submit',
  late_original: 'transport_repeats',
  crash_mid_write: 'separate_commits',
};

function keysIn(exchange: Exchange): string {
  return [...exchange.headers, ...bodyFields(exchange), ...queryFields(exchange)]
    .filter(([name, value]) => (KEY_NAME.test(name) || KEY_VALUE.test(cellText(value))) && !/api|sec-/i.test(name))
    .map(([, value]) => cellText(value))
    .join();
}

export const asFinding = (observation: Observation, defect: Defect): Finding => ({
  ...observation,
  defect,
  repair: DEFECTS[defect],
});

/** Names the defects behind a scenario's observations. `siblings` are the earlier scenarios of the same write. */
export function diagnose(
  observations: Observation[],
  scenario: ScenarioEvidence,
  siblings: ScenarioResult[],
): Finding[] {
  const { fault, write, pass, fired } = scenario;
  const attempts = attemptsAt(write, pass!);
  const { fate } = pass!.exchanges[fired!.exchange]!;
  const sibling = (name: FaultName): ScenarioResult | undefined => siblings.find((result) => result.fault === name);
  const repeatUnder = (name: FaultName): Defect | undefined =>
    sibling(name)?.findings.find(({ kind }) => kind === 'repeated' || kind === 'undone')?.defect as Defect | undefined;
  const onlySinks = observations.every(({ table }) => isSinkTable(table ?? ''));

  const whyRepeated = (): Defect => {
    if (onlySinks) return 'message_sent_twice';
    // One cause shows under many faults. It is named for the simplest of them.
    const known =
      repeatUnder('after_commit') ?? (fault === 'crash_mid_write' ? repeatUnder('restart_after_commit') : undefined);
    if (known) return known;
    // A restart is to blame only if the same lost reply was also played without one.
    const hasComparison = fault !== 'restart_after_commit' || sibling('after_commit') !== undefined;
    const particular = REPEATS_ONLY_UNDER[fault];
    if (particular && hasComparison) return particular;
    const keys = new Set(attempts.map(keysIn));
    if (keys.size > 1) return 'key_changes_on_retry';
    const addsRows = observations.some(({ found = [], expected = [] }) => found.length > expected.length);
    if (!addsRows) return 'relative_update_repeated';
    return keys.has('') ? 'no_operation_identity' : 'key_not_honoured';
  };
  const whyUnfinished = (): Defect => {
    if (onlySinks) return 'follow_up_never_happens';
    if (fate === 'answered' && fault === 'crash_mid_write') return 'acknowledged_before_commit';
    return fate === 'dropped' ? 'client_cannot_recover' : 'half_finished_write';
  };
  const whyRefused = (): Defect => {
    if (fault === 'dependency_fails_once') return 'failure_remembered';
    if (fault !== 'crash_mid_write')
      return fate === 'dropped' ? 'client_cannot_recover' : 'retry_trips_over_first_attempt';
    return attempts.length > 3 ? 'marker_outlives_owner' : 'half_finished_write';
  };

  const has = (kind: Observation['kind']): boolean => observations.some((observation) => observation.kind === kind);
  const whyDamaged = (): Defect => {
    if (has('retry_failed')) return whyRefused();
    return has('repeated') ? whyRepeated() : whyUnfinished();
  };
  const whyAltered = (): Defect => {
    if (fault === 'late_original' && !has('repeated')) return 'late_overwrite';
    return scenario.point || fate === 'dropped' ? whyDamaged() : whyRepeated();
  };
  const defects: Partial<Record<Observation['kind'], () => Defect>> = {
    repeated: whyRepeated,
    missing: whyDamaged,
    altered: whyAltered,
    undone: () => 'toggle_undoes_itself',
    false_success: () => 'false_success',
    false_failure: () => 'false_failure',
    retry_failed: whyRefused,
    wrong_record: () => 'retry_trips_over_first_attempt',
    edit_lost: () => 'key_not_bound',
  };
  const findings = observations.map((observation) =>
    asFinding(observation, defects[observation.kind]?.() ?? 'broken_expectation'),
  );
  const onlyRecords = observations.every(({ kind, table = '' }) => kind === 'repeated' && isReceiptTable(table));
  const advice = (table?: string): string =>
    ` If \`${table}\` is meant to record every attempt, list it under ignore: in the case.`;
  return onlyRecords
    ? findings.map((finding) => ({ ...finding, repair: finding.repair + advice(finding.table) }))
    : findings;
}
