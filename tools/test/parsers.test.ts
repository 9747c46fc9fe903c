import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CASE_FILE, parseJsonText } from '@onceover/contract';
import { specAuditor } from '@onceover/drift';
import { closeJson } from '../../libs/drift/src/partial-json.js';
import { crashOf, PARSERS } from '../fuzz/parsers.js';
import { plainPumps, pumped, soup } from '../fuzz/texts.js';

const run = { seed: 1, numRuns: 200 };

describe.each(Object.entries(PARSERS))('%s', (_, parser) => {
  it('reads or refuses any mix of its grammar', () =>
    fc.assert(
      fc.property(soup(parser, 0, 12), (text) => void expect(crashOf(parser, text)).toBeUndefined()),
      run,
    ));

  it('reads or refuses nesting that is deeper than the stack', () => {
    for (const pump of plainPumps(parser).filter(([, , , closing]) => closing))
      expect(crashOf(parser, pumped(pump, 64_000)), pump[1]).toBeUndefined();
  });
});

it('reads every JSON file as JSON.parse does, and says that each start of one is cut short', () =>
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ stringUnit: 'binary' })), fc.nat(), (value, cut) => {
      const text = JSON.stringify(value, null, '\t');
      expect(parseJsonText(text, 'a', CASE_FILE)).toEqual(JSON.parse(text));
      expect(() => parseJsonText(text.slice(0, 1 + (cut % (text.length - 1))), 'a', CASE_FILE)).toThrow('cut short');
    }),
    run,
  ));

it('closes JSON wherever it is cut', () =>
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(), (value, cut) => {
      const text = JSON.stringify([1, value]);
      expect(JSON.parse(closeJson(text.slice(0, 3 + (cut % text.length))))[0]).toBe(1);
    }),
    run,
  ));

it('matches an OpenAPI template as its regular expression would', () => {
  const word = (...units) =>
    fc.array(fc.constantFrom(...units), { minLength: 1, maxLength: 6 }).map((all) => all.join(''));
  return fc.assert(
    fc.asyncProperty(word('{p}', 'a', '-'), fc.array(word('a', '-'), { minLength: 9 }), async (template, paths) => {
      const audit = await specAuditor({
        openapi: '3.1.0',
        paths: { [`/${template}`]: { get: { responses: { 200: {} } } } },
      });
      const pattern = new RegExp(`^${template.replaceAll('{p}', '.+')}$`);
      for (const path of paths)
        expect(audit({ method: 'GET', path: `/${path}`, status: 200 }).length === 0, path).toBe(pattern.test(path));
    }),
    run,
  );
});
