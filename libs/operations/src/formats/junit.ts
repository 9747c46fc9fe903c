import { OnceoverError, type ControlResult, type RunResult } from '@onceover/contract';
import { writeOutput } from './write-output.js';

/** XML 1.0 has no way to write most control characters, even escaped. */
const escape = (text: string): string =>
  text
    .replace(/[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD')
    .replace(/[&<>"\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);

interface TestCase {
  name: string;
  outcome?: 'failure' | 'error' | 'skipped';
  message?: string;
  detail?: string;
}

function testCaseOf(name: string, { verdict, findings, reason = '', log = [] }: ControlResult): TestCase {
  if (verdict === 'PASS') return { name };
  if (verdict !== 'FAIL') return { name, outcome: 'error', message: `${verdict}: ${reason}`, detail: log.join('\n') };
  const detail = findings.map(({ message, repair }) => `${message}\nRepair: ${repair}`).join('\n\n');
  return { name, outcome: 'failure', message: findings[0]?.message, detail };
}

function suiteOf(run: RunResult): string {
  const cases: TestCase[] = [
    ...run.scenarios.map((s) =>
      testCaseOf(`${s.fault} on write ${s.write.number}, ${s.write.label}${s.point ? ` at ${s.point}` : ''}`, s),
    ),
    ...run.notApplicable.map(({ fault, write, reason }) => ({
      name: `${fault} on ${write}`,
      outcome: 'skipped' as const,
      message: reason,
    })),
    run.reason
      ? testCaseOf('run', { ...run, findings: run.control.findings, notes: [] })
      : testCaseOf('control', run.control),
  ];
  const count = (outcome: TestCase['outcome']): number => cases.filter((one) => one.outcome === outcome).length;
  const elements = cases.map(({ name, outcome, message = '', detail = '' }) => {
    const body = outcome ? `<${outcome} message="${escape(message)}">${escape(detail)}</${outcome}>` : '';
    return `    <testcase classname="${escape(run.name)}" name="${escape(name)}">${body}</testcase>\n`;
  });
  const totals = `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}"`;
  const timing = `time="${run.durationMs / 1000}" timestamp="${run.startedAt.slice(0, 19)}"`;
  return `  <testsuite name="${escape(run.name)}" ${totals} ${timing}>\n${elements.join('')}  </testsuite>\n`;
}

export async function writeJunit(file: string, runs: RunResult[]): Promise<void> {
  const xml = `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="onceover">\n${runs.map(suiteOf).join('')}</testsuites>\n`;
  await writeOutput(file, xml).catch(({ code, message }: OnceoverError) => {
    throw new OnceoverError(code, `${message} "onceover report --junit FILE" writes it again.`);
  });
}
