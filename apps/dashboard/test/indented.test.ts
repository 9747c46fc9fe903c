import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indented } from '../src/traffic/indented.js';

test('lays JSON out as JSON.stringify does', () =>
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      expect(indented(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 1 },
  ));

test('keeps large numbers, repeated keys and other text as they were sent', () => {
  expect(indented('{"a":9007199254740993,"a":1.0}')).toBe('{\n  "a": 9007199254740993,\n  "a": 1.0\n}');
  expect(indented('{"cut": [1, ')).toBe('{"cut": [1, ');
});
