import type { ControlResult, RunResult, ScenarioResult } from '@onceover/contract';
import { rowText, type Account } from './account.js';

/** A report as plain text in a few shapes. The terminal and Markdown each draw these, and escape all of it. */
export type Block =
  | { kind: 'heading'; text: string; status?: string }
  | { kind: 'text'; text: string }
  | { kind: 'table'; head: string[]; rows: string[][] }
  | { kind: 'facts'; facts: [label: string, lines: string[]][] }
  | { kind: 'diff'; text: string }
  | { kind: 'image'; name: string; file: string }
  /** What a summary leaves out. */
  | { kind: 'details'; title: string; status?: string; blocks: Block[] };

export const ABSENT = 'absent';

const LABELS: Record<keyof Account, string> = {
  requests: 'Requests',
  interruption: 'Interruption',
  rowsAtInterruption: 'Rows then',
  restart: 'After restart',
  recovery: 'Recovery',
  rowsAtEnd: 'Rows at end',
};

const titleOf = ({ fault, write, point }: ScenarioResult): string =>
  `${fault} on ${write.label}${write.number > 1 ? ` (write ${write.number})` : ''}${point ? ` at ${point}` : ''}`;

const gist = ({ findings, reason }: ControlResult): string => findings[0]?.message ?? reason ?? '';

function judgementFacts({ findings, notes, reason, log = [] }: ControlResult): [string, string[]][] {
  const lines = findings.flatMap(({ message, found = [] }) => [message, ...found.map((row) => `  ${rowText(row)}`)]);
  const facts: [string, string[]][] = [
    ['Findings', lines],
    ['Reason', reason ? [reason] : []],
    ['Repair', [...new Set(findings.map(({ repair }) => repair))]],
    ['Notes', notes],
    ['App log', log],
  ];
  return facts.filter(([, some]) => some.length > 0);
}

function scenarioDetails(scenario: ScenarioResult, account: Account | undefined): Block {
  const told = Object.entries(LABELS).map(([key, label]): [string, string[]] => [
    label,
    account?.[key as keyof Account] ?? [ABSENT],
  ]);
  const images = scenario.screenshots.flatMap(({ name, file }): Block[] =>
    file ? [{ kind: 'image', name, file }] : [],
  );
  const blocks: Block[] = [{ kind: 'facts', facts: [...told, ...judgementFacts(scenario)] }, ...images];
  return { kind: 'details', title: titleOf(scenario), status: scenario.verdict, blocks };
}

/** One run. With `earlier`, each verdict stands beside the one that it had then. */
export function runBlocks(run: RunResult, accounts: Account[], earlier?: RunResult): Block[] {
  const was = (verdict = ABSENT): string[] => (earlier ? [verdict] : []);
  const rows = [
    ...run.scenarios.map((scenario) => [
      titleOf(scenario),
      ...was(earlier?.scenarios.find((other) => titleOf(other) === titleOf(scenario))?.verdict),
      scenario.verdict,
      gist(scenario),
    ]),
    ...run.notApplicable.map(({ fault, write, reason }) => [`${fault} on ${write}`, ...was(''), 'n/a', reason]),
    ['control', ...was(earlier?.control.verdict), run.control.verdict, gist(run.control)],
  ];
  const about: [string, string[]][] = [
    ['One action', run.effect.length > 0 ? run.effect : [ABSENT]],
    ['Left out', [run.ignored.map(({ what }) => what).join(', ') || 'nothing']],
    ['Run', [`${run.id}, ${run.startedAt}, judged by rules version ${run.rules}`]],
  ];
  const control: [string, string[]][] = [['Checks', ['the action twice, on purpose']], ...judgementFacts(run.control)];
  return [
    { kind: 'facts', facts: about },
    { kind: 'table', head: ['Scenario', ...was('Before'), 'Verdict', 'Finding'], rows },
    ...run.scenarios.map((scenario, index) => scenarioDetails(scenario, accounts[index])),
    { kind: 'details', title: 'control', status: run.control.verdict, blocks: [{ kind: 'facts', facts: control }] },
  ];
}

export const runDocument = (run: RunResult, accounts: Account[]): Block[] => [
  { kind: 'heading', text: run.name, status: run.verdict },
  ...(run.reason ? [{ kind: 'text' as const, text: run.reason }] : []),
  ...runBlocks(run, accounts),
];
