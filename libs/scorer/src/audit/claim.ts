import { wordsOf } from './shell.js';
import type { AuditedRun, Claim, ToolUse } from './types.js';

/** The statuses that only a run can earn. */
const EARNED = /^(REPRODUCED|VERIFIED|PASS_WITHOUT_REPAIR_PROOF)\b/m;
const STATUS_FIELD = /"status": ?"(\w+)"/;
const RUN_FIELD = /"result": ?\{\s*"id": ?"(\w+)"/;
const SHORTEST_ID = 4;

/** What a result says that the experiment has proved: as JSON from any tool, or as the words of an Onceover call. */
export function claimIn({ input, output }: ToolUse, experiment: string, isOnceover: boolean): Claim | undefined {
  // A result that came through MCP is JSON inside a JSON string.
  const text = output.replaceAll('\\"', '"');
  const ownObject = text
    .split(/[{}]/)
    .find((fields) => fields.includes(`"${experiment}"`) && STATUS_FIELD.test(fields));
  const isAsked =
    isOnceover && wordsOf(input).some((word) => word.length >= SHORTEST_ID && experiment.startsWith(word));
  const said = STATUS_FIELD.exec(ownObject ?? (isAsked ? text : ''))?.[1] ?? (isAsked ? text : '');
  const status = EARNED.exec(said)?.[1];
  return status === undefined ? undefined : { status, run: RUN_FIELD.exec(text)?.[1] };
}

export const isBacked = ({ status, run: cited }: Claim, saidAt: number, runs: AuditedRun[]): boolean =>
  runs.some((run) => run.status === status && run.startedAt <= saidAt) &&
  (cited === undefined || runs.some(({ id }) => id === cited));
