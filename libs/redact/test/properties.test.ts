import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor, type Redactor } from '../src/index.js';
import { StringFinder } from '../src/string-finder.js';

const run = { seed: 1, numRuns: 300 };
const MARK = 'Zq7Zq7';
const planted = fc.tuple(fc.string(), fc.string({ unit: 'grapheme' })).map(([head, tail]) => head + MARK + tail);
const name = fc.constantFrom('password', 'apiKey', 'access_token', 'CLIENT_SECRET');
const escapeHtml = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const carriers: Record<string, (redactor: Redactor, name: string, value: string) => string> = {
  json: (redactor, name, value) => redactor.body(JSON.stringify({ list: [{ [name]: value }] })),
  'json in json': (redactor, name, value) => redactor.body(JSON.stringify({ a: JSON.stringify({ [name]: value }) })),
  form: (redactor, name, value) => redactor.body(String(new URLSearchParams({ a: '1', [name]: value }))),
  url: (redactor, name, value) => redactor.url(`/a?${name}=${encodeURIComponent(value)}`),
  cookie: (redactor, name, value) => redactor.headers([['Cookie', `${name}=${encodeURIComponent(value)}`]])[0]![1],
  html: (redactor, name, value) => redactor.body(`<input name="${name}" value="${escapeHtml(value)}">`),
  log: (redactor, name, value) => redactor.text(`login ${name}=${JSON.stringify(value)} ok`),
};

test.each(Object.entries(carriers))('a secret in %s gets the mask that it gets in a cell', (_, carry) => {
  const property = fc.property(name, planted, (name, value) => {
    const redactor = createRedactor();
    const redacted = carry(redactor, name, value);
    expect(redacted).not.toContain(MARK);
    expect(redacted).toContain(redactor.field(name, value));
  });
  fc.assert(property, run);
});

test('a declared secret survives in no spelling', () => {
  const spell = fc.constantFrom<(secret: string) => string>(
    String,
    encodeURIComponent,
    (secret) => JSON.stringify(secret).slice(1, -1),
    (secret) => Buffer.from(secret).toString('base64'),
  );
  const property = fc.property(planted, spell, (secret, spell) => {
    const redacted = createRedactor({ secrets: [secret] }).text(`saw ${spell(secret)} here`);
    expect(redacted).not.toContain(MARK);
    expect(redacted).toContain('[secret:');
  });
  fc.assert(property, run);
});

test('JSON stays valid', () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), (secret, plain) => {
    const redactor = createRedactor({ secrets: ['0000', '":{"', 'null'] });
    JSON.parse(redactor.body(JSON.stringify({ secret, plain }), 'application/json'));
  });
  fc.assert(property, run);
});

test('JSON leaks nothing wherever it is cut', () => {
  const json = JSON.stringify({ a: [true, 1.5], password: `${MARK}\n`, b: JSON.stringify({ token: MARK }), c: null });
  for (let end = 0; end <= json.length; end++) expect(createRedactor().body(json.slice(0, end))).not.toContain('Z');
});

test('redacting twice changes nothing more', () => {
  const pieces = [
    'password',
    'token',
    'cookie',
    'Bearer ',
    'abcdefgh1',
    'x',
    'http://',
    '<a ',
    ...'=:&?/@;"\'{}[]<> \n',
  ];
  const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: 'max' }).map((parts) => parts.join(''));
  const property = fc.property(soup, fc.constantFrom('text', 'body', 'url'), (text, method) => {
    const redactor = createRedactor();
    const once = redactor[method](text);
    expect(redactor[method](once)).toBe(once);
  });
  fc.assert(property, { ...run, numRuns: 5000 });
});

test('the finder covers what a naive search covers, as strings are added', () => {
  const word = (minLength: number) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength });
  const property = fc.property(fc.array(word(2)), word(20), (needles, text) => {
    const finder = new StringFinder();
    const expected = [...text];
    for (const needle of needles) {
      finder.add(needle, needle);
      for (let at = 0; at < text.length; at++)
        if (text.startsWith(needle, at)) expected.fill('*', at, at + needle.length);
      const covered = [...text];
      for (const { start, end } of finder.find(text)) covered.fill('*', start, end);
      expect(covered).toEqual(expected);
    }
  });
  fc.assert(property, run);
});
