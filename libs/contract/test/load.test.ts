import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { CaseError, digest, loadCase, parseCase } from '../src/index.js';

const folder = mkdtempSync(join(tmpdir(), 'cases-'));
afterAll(() => rmSync(folder, { recursive: true }));

const HEAD = 'app: { start: node app.js }\nstate: { sqlite: app.db }\njourney:\n';
const step = (text) => `${HEAD}  - ${text}\n`;
const GOOD = step('goto: /');

function load(content, name = 'shop.yaml') {
  writeFileSync(join(folder, name), content);
  return loadCase(join(folder, name));
}

describe('a case that is wrong', () => {
  it.each([
    ['a mistyped key', GOOD.replace('journey', 'jurney'), 3, 'jurney', /Did you mean "journey"/],
    ['a mistyped step', step('clik: a'), 4, 'journey[0]', /Did you mean "click"/],
    ['a mistyped step after a modifier', step('{ timeout: 1s, clik: a }'), 4, 'journey[0]', /mean "click"/],
    ['a mistyped fault', `${GOOD}faults: [after_comit]`, 5, 'faults[0]', /Did you mean "after_commit"/],
    ['a missing field', step('fill: { selector: a }'), 4, 'journey[0].fill.value', /is missing/],
    ['a step with no value', step('reload'), 4, 'journey[0]', /Write "reload: /],
    ['two steps in one', step('goto: /\n    click: a'), 4, 'journey[0]', /Start a new step/],
    ['an unquoted id', step('click: #buy'), 4, 'journey[0].click', /"#buy" in quotes/],
    ['an unquoted id after a word', step('click: form #buy'), 4, '', /# as a comment/],
    ['an unquoted id in braces', step('fill: { selector: #note, value: x }'), 4, '', /# as a comment/],
    ['an unquoted attribute', step('click: [name=buy]'), 4, 'journey[0].click', /in quotes/],
    ['an unquoted placeholder in text', step('goto: {data}/a'), 4, '', /in quotes/],
    ['an unquoted star', step('see: *new'), 4, '', /in quotes/],
    ['an unquoted exclamation mark', step('see: !Done now'), 4, '', /in quotes/],
    ['a Markdown fence', `\`\`\`yaml\n${GOOD}\`\`\``, 1, '', /Markdown fence/],
    ['a no-break space', GOOD.replace('state: ', 'state:\u00A0'), 2, '', /no-break space/],
    ['a comment before JSON', '// shop\n{\n"app": {}\n}', 1, '', /no comments/],
    ['a tab', `${HEAD}\t- goto: /\n`, 4, '', /Indent with spaces/],
    ['a repeated key', `${GOOD}journey: []`, 5, '', /Remove one/],
    ['a list for a mapping', GOOD.replace('{ start: node app.js }', '[a]'), 1, 'app', /found a list/],
    ['a list for a case', '- goto: /', 1, '', /found a list/],
    ['shell syntax', GOOD.replace('node app.js', 'a && b'), 1, 'app.start', /no shell/],
    ['a NUL in a variable', GOOD.replace('app.js }', 'app.js, env: { A: "C:\\0" } }'), 1, 'app.env.A', /NUL/],
    ['a broken URL', step('goto: http://localhost:80a/'), 4, 'journey[0].goto', /not a valid URL/],
    ['a time with no unit', `${GOOD}timeout: 5`, 5, 'timeout', /500ms/],
    ['a newer format', `${GOOD}version: 99`, 5, 'version', /Upgrade/],
    ['a huge number', step('request: { path: /, json: { id: 12345678901234567891 } }'), 4, '', /lose digits/],
    ['an alias to itself', 'a: &a [*a]', 1, '', /refers to itself/],
    ['no content', '# later\n', undefined, '', /is empty/],
    ['too many bytes', `${GOOD}# ${'x'.repeat(2 ** 20)}`, undefined, '', /1 MiB/],
    ['UTF-16 with no mark', Buffer.from(GOOD, 'utf16le'), 1, '', /Save it as UTF-8/],
    ['Latin-1', Buffer.from(step('see: Café'), 'latin1'), 4, '', /Save it as UTF-8/],
    ['a second document', `${GOOD}---\n${GOOD}`, 5, '', /one document/],
    [
      'a wrong value under a name',
      step('request: { path: /, form: { prototype: [] } }'),
      4,
      'journey[0].request.form.prototype',
      /expected text/,
    ],
  ])('gives the line, field and mend for %s', async (_, content, line, field, mend) => {
    await expect(load(content)).rejects.toMatchObject({
      code: 'bad_case',
      problems: [
        { file: join(folder, 'shop.yaml'), ...(line && { line }), field, message: expect.stringMatching(mend) },
      ],
    });
  });

  it('names a comment in JSON', () =>
    expect(load('{\n// why\n"app": {}}', 'a.json')).rejects.toThrow(/a\.json:2: JSON has no comments/));

  it.each([100, 20_000])('refuses %i levels of nesting', (depth) =>
    expect(load(`a: ${'['.repeat(depth)}${']'.repeat(depth)}`)).rejects.toThrow(/levels deep/),
  );

  it('refuses an alias bomb', async () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    await expect(load(['a0: &a0 [x]', ...levels].join('\n'))).rejects.toThrow(/aliases are expanded/);
  });

  it('names a missing file and a folder', async () => {
    await expect(loadCase(join(folder, 'none.yaml'))).rejects.toThrow(/no such file/);
    await expect(loadCase(folder)).rejects.toThrow(/is not a file/);
  });

  it('never fails with anything but a case error', () =>
    fc.assert(
      fc.asyncProperty(
        fc.nat(GOOD.length),
        fc.string({ unit: fc.constantFrom(...'{}[]:,-#&*!|>"\'\n\t a1?<') }),
        (at, noise) =>
          load(GOOD.slice(0, at) + noise + GOOD.slice(at)).then(
            () => true,
            (error) => error instanceof CaseError,
          ),
      ),
      { seed: 1, numRuns: 400 },
    ));
});

describe('a case that is right', () => {
  const object = { app: { start: 'node app.js' }, state: { sqlite: 'app.db' }, journey: [{ goto: '/' }] };

  it.each([
    ['a BOM', `\uFEFF${GOOD}`],
    ['UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le').swap16()],
    ['CR', GOOD.replaceAll('\n', '\r')],
    ['CRLF', GOOD.replaceAll('\n', '\r\n')],
    ['comments', `# shop\n---\n${GOOD.replace('goto: /', 'goto: / # home')}`],
    ['JSON with tabs', JSON.stringify(object, null, '\t')],
  ])('reads the same with %s', async (_, content) => {
    expect(await load(content)).toEqual({
      ...parseCase(object, { folder }),
      name: 'shop',
      file: join(folder, 'shop.yaml'),
    });
  });

  it.each(['{intent}', '007', '1.50', '1e3', 'True', 'no', '12345678901234567891'])(
    'keeps %s as typed',
    async (value) => {
      const { journey } = await load(step(`fill: { selector: a, value: ${value} }`));
      expect(journey[0].operand.value).toBe(value);
    },
  );

  it('takes numbers in quotes, and keeps the types of a JSON body', async () => {
    const { journey } = await load(step('request: { path: /, status: "201", json: { a: 1.50, b: "2", c: True } }'));
    expect(journey[0].operand).toMatchObject({ method: 'POST', status: 201, json: { a: 1.5, b: '2', c: true } });
  });

  it('takes its version in quotes', async () => expect((await load(`${GOOD}version: '1'`)).journey).toHaveLength(1));

  it('may use one anchor in every step', async () => {
    const again = '  - request: { <<: *first, method: PUT }\n'.repeat(500);
    const { journey } = await load(
      step('request: &first { path: /, body: &id {intent}, headers: { a: *id } }') + again,
    );
    expect(journey[500].operand).toEqual({ method: 'PUT', path: '/', body: '{intent}', headers: { a: '{intent}' } });
  });

  it('has a digest that follows values, and not the order of keys', () => {
    expect(digest({ a: 1, b: { c: 2, d: 3 } })).toBe(digest({ b: { d: 3, c: 2 }, a: 1 }));
    expect(digest({ a: [1, 2] })).not.toBe(digest({ a: [2, 1] }));
  });
});
