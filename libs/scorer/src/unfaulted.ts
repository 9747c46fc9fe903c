import { worstVerdict, type Evidence, type RunResult } from '@onceover/contract';
import { asFinding } from './diagnose.js';
import { checkExpectations } from './expectations.js';
import { findWrites } from './learn/writes.js';

const NOTE = 'The case asks for no fault, so only clean runs were held to expect:. This says nothing of retries.';

/** With `faults: []` and something to expect, a case is a plain check of its journey. Any other result is kept. */
export function orPlainCheck({ case: { unfaulted, expect }, references }: Evidence, result: RunResult): RunResult {
  const write = references && findWrites(references.once).at(-1);
  if (!unfaulted || !write || !expect || expect.rows.length + expect.sql.length === 0 || result.effect.length === 0)
    return result;
  const unmet = checkExpectations(expect, write, references.once[0]).map((one) => asFinding(one, 'broken_expectation'));
  const { control } = result;
  const verdict = worstVerdict([control.verdict, unmet.length > 0 ? 'FAIL' : 'PASS']);
  const findings = [...unmet, ...control.findings];
  return {
    ...result,
    verdict,
    reason: undefined,
    control: { ...control, verdict, findings, notes: [...control.notes, NOTE] },
  };
}
