import type { Block } from './document.js';

/** An app's text stays text: it starts no link, mention, tag, cell or line. */
const escape = (text: string): string =>
  text
    .replace(/\p{Cc}+/gu, ' ')
    .replace(/[\\`*[\]<>|~&!#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/@|:(?=\/\/)|(?<=www)\./gi, '$&\u200b');

const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;

function draw(block: Block): string[] {
  switch (block.kind) {
    case 'heading':
      return [`### ${escape(block.text)}${block.status ? `: ${block.status}` : ''}`];
    case 'text':
      return [escape(block.text)];
    case 'facts':
      return [block.facts.map(([label, lines]) => `- **${label}:** ${escape(lines.join('; '))}`).join('\n')];
    case 'table':
      return [
        [block.head, block.head.map(() => '---'), ...block.rows.map((cells) => cells.map(escape))].map(row).join('\n'),
      ];
    default:
      return [];
  }
}

/** A summary for a CI job or a pull request. Requests, rows and the diff are left to the HTML. */
export const toMarkdown = (blocks: Block[]): string => `${blocks.flatMap(draw).join('\n\n')}\n`;
