// npm run fuzz -- [--seed N] [--texts N] [--pumps N] [--only WORD]
import { parseArgs } from 'node:util';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { crashOf, PARSERS, type Parser } from './parsers.js';
import { plainPumps, pumped, pumps, soup, type Pump } from './texts.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    texts: { type: 'string', default: '10000' },
    pumps: { type: 'string', default: '400' },
    only: { type: 'string', default: '' },
  },
});
const sample = <Input>(inputs: fc.Arbitrary<Input>, count: string): Input[] =>
  fc.sample(inputs, { seed: Number(values.seed), numRuns: Number(count) });
const LENGTH = 16_000;
const SUSPECT_MS = 25;
const MOST_FAULTS = 3;

/** Processor time, which a busy machine does not inflate. Only a timeout of `vm` can stop a regular expression. */
function measure(parser: Parser, text: string): { ms: number; crash?: unknown } {
  const before = process.cpuUsage();
  try {
    const crash: unknown = runInNewContext('read()', { read: () => crashOf(parser, text) }, { timeout: 30_000 });
    return { crash, ms: process.cpuUsage(before).user / 1000 };
  } catch {
    return { ms: Infinity, crash: 'no end in 30 s' };
  }
}

/** Four times the text takes a linear parser four times as long, and a quadratic one sixteen. */
function faultOf(parser: Parser, pump: Pump): unknown {
  const at = (length: number) => measure(parser, pumped(pump, length));
  const { ms, crash } = at(LENGTH);
  if (crash || ms < SUSPECT_MS) return crash;
  const [short, long] = [at(LENGTH), at(4 * LENGTH)];
  const isSteep = long.ms > 10 * Math.max(short.ms, SUSPECT_MS);
  return long.crash ?? (isSteep && `${Math.round(short.ms)} ms, and ${Math.round(long.ms)} ms for 4 times the text`);
}

for (const [name, parser] of Object.entries(PARSERS).filter(([name]) => name.includes(values.only))) {
  const faults: string[] = [];
  const tryEach = <Input>(inputs: Input[], check: (input: Input) => unknown): void => {
    for (const input of inputs) {
      const fault = faults.length < MOST_FAULTS && check(input);
      if (fault) faults.push(`\n  ${JSON.stringify(input)}: ${String(fault).slice(0, 200)}`);
    }
  };
  tryEach(plainPumps(parser), (pump) => measure(parser, pumped(pump, 4 * LENGTH)).crash);
  tryEach(sample(soup(parser, 0, 12), values.texts), (text) => crashOf(parser, text));
  tryEach([...plainPumps(parser), ...sample(pumps(parser), values.pumps)], (pump) => faultOf(parser, pump));
  console.log(`${name}:${faults.join('') || ' ok'}`);
  if (faults.length > 0) process.exitCode = 1;
}
