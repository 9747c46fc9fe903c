import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bounded } from '../src/agents/bounded.js';
import { describeTools } from '../src/agents/catalogue.js';
import { GUIDANCE, NEXT_BY_STATUS } from '../src/agents/guidance.js';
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
  const named = JSON.stringify([GUIDANCE, NEXT_BY_STATUS]).match(/onceover_\w+/g);
  expect(describeTools().map(({ name }) => name)).toEqual(expect.arrayContaining([...new Set(named)]));
});

it('calls no tool read-only that needs approval', () =>
  expect(describeTools().filter(({ readOnly, needsApproval }) => readOnly && needsApproval)).toEqual([]));

it('shows the control characters of a plan as text', () =>
  expect(inert('a\u001b[2K\u202eb\n')).toBe('a\\u{1b}[2K\\u{202e}b\n'));
