import { worstVerdict, type RunResult } from '@onceover/contract';
import type { Summary } from './declarations.js';

const MOST_REASONS = 5;

function tally(runs: RunResult[]): Pick<Summary, 'verdict' | 'counts'> {
  const counts = { PASS: 0, FAIL: 0, INVALID: 0, ERROR: 0 };
  for (const { verdict } of runs) counts[verdict]++;
  return { verdict: worstVerdict(runs.map(({ verdict }) => verdict)), counts };
}

function reasonsOf({ verdict, reason, scenarios, control }: RunResult): string[] {
  const parts = [...scenarios, control].filter((part) => part.verdict === verdict);
  const all = [reason, ...parts.flatMap((part) => [...part.findings.map(({ message }) => message), part.reason])];
  return verdict === 'PASS' ? [] : [...new Set(all.filter((text) => text !== undefined))].slice(0, MOST_REASONS);
}

export const summarise = (campaign: string, runsByCase: Map<string, RunResult[]>): Summary => ({
  campaign,
  ...tally([...runsByCase.values()].flat()),
  cases: [...runsByCase].map(([id, runs]) => {
    const counted = tally(runs);
    const reasons = reasonsOf(runs.find(({ verdict }) => verdict === counted.verdict)!);
    return { id, ...counted, reasons, runs: runs.map((run) => ({ id: run.id, verdict: run.verdict })) };
  }),
});
