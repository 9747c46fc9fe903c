import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bounded } from '../src/agents/bounded.js';
import { describeTools } from '../src/agents/catalogue.js';
import { NEXT_BY_STATUS } from '../src/agents/next-by-status.js';
import { TOOLS } from '../src/agents/tools.js';
import { inert } from '../src/agents/results.js';

it('keeps any output within its bound, and says when it cut', () =>
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4, size: 'medium' }), fc.integer({ min: 10, max: 500 }), (value, longest) => {
      const { data, cut } = bounded(value, longest);
      expect(JSON.stringify(data).length).toBeLessThanOrEqual(longest);
      if (!cut) expect(JSON.stringify(data)).toBe(JSON.stringify(value));
    }),
    { seed: 1 },
  ));

it('points a model only to tools that exist', () => {
  const guidance = [...TOOLS.values()].map(({ operation }) => operation.guidance);
  const named = JSON.stringify([guidance, NEXT_BY_STATUS]).match(/onceover_\w+/g);
  expect(describeTools().map(({ name }) => name)).toEqual(expect.arrayContaining([...new Set(named)]));
});

it('has each tool that the docs give in place of those of other plugins', () => {
  const page = readFileSync(new URL('../../../docs/hermes.md', import.meta.url), 'utf8');
  const rows = [...page.matchAll(/^\| (`(?:crashlab|faultline|crown)_.*?) \| (.*) \|$/gm)];
  const namesIn = (column) => rows.flatMap((row) => row[column].match(/\w+/g));
  expect(new Set(namesIn(1)).size).toBe(14 + 6 + 2);
  expect(describeTools().map(({ name }) => name)).toEqual(
    expect.arrayContaining(namesIn(2).map((name) => `onceover_${name}`)),
  );
});

it('calls no tool read-only that needs approval', () =>
  expect(describeTools().filter(({ readOnly, needsApproval }) => readOnly && needsApproval)).toEqual([]));

it('shows the control characters of a plan as text', () =>
  expect(inert('a\u001b[2K\u202eb\n')).toBe('a\\u{1b}[2K\\u{202e}b\n'));
