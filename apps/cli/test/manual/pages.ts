import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../../../', import.meta.url));
export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

export const blocksOf = (page, language) =>
  Array.from(textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, block]) => block);

/** The lines of a page's shell blocks. */
export const linesOf = (page) =>
  blocksOf(page, 'sh').flatMap((block) => block.replaceAll('\\\n', '').split('\n').filter(Boolean));
