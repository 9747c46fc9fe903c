// Runs the defect corpus and prints the score. A NAME is a part of an entry's name, or a class number.
import { parseArgs } from 'node:util';
import { BrowserPool, runCase, type RunResult } from '@onceover/runner';
import { ENTRIES, type Entry } from './entries.js';

const { values, positionals: names } = parseArgs({
  options: { rounds: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const matches = ({ name, defectClass }: Entry, wanted: string): boolean =>
  /^\d+$/.test(wanted) ? defectClass === Number(wanted) : name.includes(wanted);

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

const troublesOf = ({ scenarios, control }: RunResult) =>
  [...scenarios, { ...control, fault: 'control', write: undefined }].filter(({ verdict }) => verdict !== 'PASS');

function printDetails(result: RunResult): void {
  for (const { fault, write, verdict, findings, reason } of troublesOf(result)) {
    console.log(`        ${verdict} ${fault} ${write?.label ?? ''}`);
    for (const { kind, defect, message } of findings) console.log(`          ${kind}, ${defect}: ${message}`);
    if (reason) console.log(`          ${reason}`);
  }
  for (const line of [result.reason ?? [], result.log ?? []].flat()) console.log(`        ${line}`);
}

/** Prints an entry's line, and tells whether its verdict is the right one. */
async function play({ name, defectClass, exposedBy, input }: Entry, browsers: BrowserPool): Promise<boolean> {
  const label = `${String(defectClass ?? '').padStart(2)} ${name.padEnd(33)}`;
  let result: RunResult;
  try {
    result = await runCase(input, { browsers });
  } catch (error) {
    console.log(`WRONG ${label} ERROR   ${String(error).replaceAll('\n', ' ')}`);
    return false;
  }
  const failures = troublesOf(result).filter(({ verdict }) => verdict === 'FAIL');
  const faults = unique<string>(failures.map(({ fault }) => fault));
  const defects = unique(failures.flatMap(({ findings }) => findings.map(({ defect }) => defect)));
  const isRight = exposedBy ? faults.includes(exposedBy) : result.verdict === 'PASS';
  const columns = [
    isRight ? 'ok   ' : 'WRONG',
    label,
    result.verdict.padEnd(7),
    `${(result.durationMs / 1000).toFixed(1).padStart(5)} s`,
    faults.join(', '),
    defects.length > 0 && `[${defects.join(', ')}]`,
    exposedBy && !isRight && `(must fail in ${exposedBy})`,
  ];
  console.log(columns.filter(Boolean).join(' '));
  if (names.length > 0) printDetails(result);
  return isRight;
}

/** A class is caught only if each of its broken twins was, in every round. */
function printScore(entries: Entry[], wrong: Set<Entry>): void {
  const classesOf = (some: Entry[]) => unique(some.filter((entry) => entry.exposedBy).map((e) => e.defectClass));
  const classes = classesOf(entries).length;
  const missed = classesOf([...wrong]);
  const correct = entries.filter(({ exposedBy }) => !exposedBy);
  const alarms = correct.filter((entry) => wrong.has(entry)).map(({ name }) => name);
  const listed = (what: string, items: unknown[]): string => (items.length > 0 ? ` (${what}${items.join(', ')})` : '');
  console.log(`\nClasses caught: ${classes - missed.length} of ${classes}${listed('missed: ', missed)}`);
  console.log(`False alarms: ${alarms.length} of ${correct.length} correct apps${listed('', alarms)}`);
}

if (!Number.isInteger(rounds) || rounds < 1) refuse('--rounds takes a whole number of 1 or more.');
for (const name of names)
  if (!ENTRIES.some((entry) => matches(entry, name)))
    refuse(`No entry matches "${name}". Choose from: ${ENTRIES.map((entry) => entry.name).join(', ')}.`);

const chosen = ENTRIES.filter((entry) => names.length === 0 || names.some((name) => matches(entry, name)));
const wrong = new Set<Entry>();
const browsers = new BrowserPool();
try {
  for (let round = 1; round <= rounds; round++) {
    if (rounds > 1) console.log(`Round ${round} of ${rounds}`);
    for (const entry of chosen) if (!(await play(entry, browsers))) wrong.add(entry);
  }
} finally {
  browsers.close();
}
printScore(chosen, wrong);
process.exitCode = wrong.size > 0 ? 1 : 0;
