import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseCase } from '@onceover/contract';
import { describeParameters, OPERATIONS } from '@onceover/operations';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { blocksOf, linesOf, PAGES, ROOT, textOf } from './pages.js';

const BASE = { app: { start: 'node server.js' }, state: [{ sqlite: '{data}/a.db' }], journey: [{ goto: '/' }] };

const proseOf = (page) => textOf(page).replace(/^```.*?^```/gms, '');
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function faultsIn(command) {
  const [first, second] = command.split(/ +/).slice(1);
  if (!/^[a-z]/.test(first)) return [];
  const operation = OPERATIONS[`${first}.${second}`] ?? OPERATIONS[first];
  const isGroup = !/^[a-z]/.test(second ?? '') && Object.keys(OPERATIONS).some((name) => name.startsWith(`${first}.`));
  if (!operation) return isGroup ? [] : [command];
  const known = ['json', 'help', ...describeParameters(operation).map(({ name }) => name.toLowerCase())];
  const options = command.replace(/"[^"]*"|#.*/g, '').match(/(?<= --)[\w-]+/g) ?? [];
  return options.filter((option) => !known.includes(option.replaceAll('-', ''))).map((name) => `${command}: --${name}`);
}

describe.each(PAGES)('%s', (page) => {
  test('names only commands and options that exist', () => {
    const inline = proseOf(page).match(/(?<=`)onceover [^`]+(?=`)/g) ?? [];
    const commands = [...linesOf(page).filter((line) => line.startsWith('onceover ')), ...inline];
    expect(commands.flatMap(faultsIn)).toEqual([]);
  });

  test('links only to pages and headings that exist', () => {
    const links = Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link]) => link);
    const dead = links.filter((link) => {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(dead).toEqual([]);
  });
});

const CASES = PAGES.filter((page) => page !== 'docs/campaigns.md').flatMap((page) =>
  blocksOf(page, 'yaml').map((block, index) => [page, index + 1, block]),
);

test.each(CASES)('%s: case %i is valid', (_page, _number, block) => {
  const shown = parse(block);
  const input = { ...BASE, ...(Array.isArray(shown) ? { journey: shown } : shown) };
  expect(parseCase(input, { folder: ROOT }).state).not.toEqual([]);
});

test('the README leads to every page', () => {
  expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
});
