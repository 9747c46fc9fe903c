import { plural, quotedCell } from '@onceover/operations';
import type { ControlResult, Finding, Row, RunResult, ScenarioResult } from '@onceover/operations';
import { badge, dim, indent, paint, plain } from './style.js';

const FAULT_WIDTH = 23;
const VERDICT_WIDTH = 8;
const MAX_NOTES = 3;
const MAX_FINDINGS_WITH_ROWS = 3;

function rowLine(row: Row): string {
  const cells = Object.entries(row).map(([column, cell]) => {
    const text = quotedCell(cell);
    return `${column}=${text.length > 48 ? `${text.slice(0, 47)}…` : text}`;
  });
  return cells.length > 12 ? `${cells.slice(0, 12).join(' ')} …` : cells.join(' ');
}

function findingLines({ message, expected = [], found = [] }: Finding, isFull: boolean): string[] {
  const rows = (label: string, all: Row[]): string[] => all.map((row) => dim(`  ${label} ${rowLine(row)}`));
  const showsExpected = isFull || found.length <= expected.length;
  return [plain(message), ...(showsExpected ? rows('clean:', expected) : []), ...rows('found:', found)];
}

const logLines = (log: string[] = []): string[] =>
  log.length > 0 ? ["The app's last lines:", ...log.map((line) => dim(`  ${line}`))] : [];

function judgementLines({ findings, notes, reason, log }: ControlResult, isFull: boolean): string[] {
  // Findings of one scenario mostly share a cause, and the first is the nearest to it.
  const repairs = [...new Map(findings.map(({ defect, repair }) => [defect, repair]))].slice(0, isFull ? undefined : 1);
  return [
    ...findings.flatMap((finding, index) =>
      isFull || index < MAX_FINDINGS_WITH_ROWS ? findingLines(finding, isFull) : [plain(finding.message)],
    ),
    ...(reason ? [plain(reason)] : []),
    ...logLines(log),
    ...repairs.map(
      ([defect, repair]) => `${paint('cyan', `Repair (${defect.replaceAll('_', ' ')}):`)} ${plain(repair)}`,
    ),
    ...notes.map((note) => dim(`Note: ${note}`)),
  ];
}

export function scenarioTitle({ fault, write, point }: Pick<ScenarioResult, 'fault' | 'write' | 'point'>): string {
  const place = [write.number > 1 && `write ${write.number}`, point && `at ${point}`].filter(Boolean).join(', ');
  return `${fault.padEnd(FAULT_WIDTH)}${plain(write.label)}${place && dim(` (${place})`)}`;
}

export const scenarioLine = (scenario: ScenarioResult): string =>
  `  ${badge(scenario.verdict, VERDICT_WIDTH)}${scenarioTitle(scenario)}`;

function evidenceLines({ timeline, screenshots, readings }: ScenarioResult): string[] {
  return [
    ...timeline.map(({ at, actor, text }) => dim(`${String(at).padStart(5)} ms  ${actor} ${text}`)),
    ...Object.entries(readings).map(([name, text]) => dim(`Read ${name}: ${text}`)),
    ...screenshots.map(({ name, file }) => dim(`Screenshot (${name}): ${file}`)),
  ];
}

function failureLines({ timeline, rerun, verdict }: ScenarioResult): string[] {
  const story = timeline.map(({ actor, text }) => `${actor} ${text}`).join(' → ');
  return [...(verdict === 'FAIL' ? [dim(`How: ${story}`)] : []), ...(rerun ? [dim(`Rerun: ${rerun}`)] : [])];
}

/** Scenarios that fail for one cause are told once, by the simplest of them. */
function scenarioLines(scenarios: ScenarioResult[], isFull: boolean): string[] {
  if (isFull)
    return scenarios.flatMap((s) => [
      scenarioLine(s),
      ...indent([...evidenceLines(s), ...judgementLines(s, true), ...failureLines(s).slice(-1)], 10),
    ]);
  const groups = new Map<string, ScenarioResult[]>();
  for (const scenario of scenarios) {
    const { write, verdict, findings, reason } = scenario;
    const key = JSON.stringify([write, verdict, findings[0]?.defect, reason]);
    groups.set(key, [...(groups.get(key) ?? []), scenario]);
  }
  return [...groups.values()].flatMap((group) => {
    const [simplest] = group as [ScenarioResult];
    const notes = [...new Set(group.flatMap((scenario) => scenario.notes))].slice(0, MAX_NOTES);
    return [
      ...group.map(scenarioLine),
      ...indent([...judgementLines({ ...simplest, notes }, false), ...failureLines(simplest)], 10),
    ];
  });
}

function contextLines(run: RunResult, isFull: boolean): string[] {
  const trusted = run.stores.filter(({ trustsApp }) => trustsApp).map(({ name }) => name);
  const ignored = run.ignored.map(({ what, why }) => (isFull ? `${what} (${why})` : what));
  const lists: [string, string[]][] = [
    [
      'Left out of the comparison',
      isFull || ignored.length <= 8 ? ignored : [...ignored.slice(0, 8), `and ${ignored.length - 8} more`],
    ],
    ['Read over HTTP, so trusting the app', trusted],
    ['Blocked hosts', run.blockedHosts],
  ];
  return lists.filter(([, items]) => items.length > 0).map(([title, items]) => dim(`${title}: ${items.join(', ')}`));
}

function notApplicableLines({ notApplicable, scenarios }: RunResult): string[] {
  const reasons = new Map<string, string[]>();
  for (const { fault, write, writeNumber = 0, reason } of notApplicable) {
    const hasNamesake = scenarios.some((other) => other.write.label === write && other.write.number > 1);
    const isNumbered = writeNumber > 1 || (writeNumber === 1 && hasNamesake);
    const key = plain(`on ${write}${isNumbered ? ` (write ${writeNumber})` : ''}: ${reason}`);
    reasons.set(key, [...(reasons.get(key) ?? []), fault]);
  }
  return [...reasons].map(([reason, faults]) =>
    dim(`  ${'n/a'.padEnd(VERDICT_WIDTH)}${[...new Set(faults)].join(', ')} ${reason}`),
  );
}

export function renderRun(run: RunResult, isFull = false): string {
  const passed = run.scenarios.filter(({ verdict }) => verdict === 'PASS').length;
  const ofControl = run.control.verdict === 'FAIL' ? 'the control failed, ' : '';
  const tally =
    run.scenarios.length > 0 ? `${passed} of ${plural(run.scenarios.length, 'scenario')} passed, ${ofControl}` : '';
  const controlText = run.effect.length > 0 ? 'the action twice, on purpose' : 'the requests one at a time';
  const control = [
    `  ${badge(run.control.verdict, VERDICT_WIDTH)}${'control'.padEnd(FAULT_WIDTH)}${controlText}`,
    ...indent(judgementLines(run.control, isFull), 10),
  ];
  return [
    paint('bold', run.name) + (run.effect.length > 0 ? plain(`: one action ${run.effect.join(', ')}`) : ''),
    ...scenarioLines(run.scenarios, isFull),
    ...notApplicableLines(run),
    ...(run.effect.length + run.scenarios.length > 0 ? control : []),
    ...indent([...(run.reason ? [plain(run.reason), ...logLines(run.log)] : []), ...contextLines(run, isFull)], 2),
    `${badge(run.verdict)} ${dim(`${tally}${(run.durationMs / 1000).toFixed(1)}s. ${isFull ? `Run ${run.id}, ${run.startedAt}` : `Details: onceover report ${run.id}`}`)}`,
  ].join('\n');
}
