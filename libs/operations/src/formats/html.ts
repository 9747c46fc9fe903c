import { readFile } from 'node:fs/promises';
import { ABSENT, type Block } from './document.js';

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --good: #1a7f37; --bad: #cf222e; --unsure: #9a6700 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.4em 0 .3em }
table { border-collapse: collapse; width: 100%; margin: 1em 0 }
th, td { text-align: left; vertical-align: top; padding: .35em .7em; border-bottom: 1px solid var(--line) }
dl { display: grid; grid-template-columns: 8em minmax(0, 1fr); gap: .3em 1em }
dt { font-weight: 600 }
dd, pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
details { border: 1px solid var(--line); border-radius: 6px; padding: .5em .9em; margin: .5em 0 }
details dd, pre { font: 13px/1.7 ui-monospace, monospace }
summary { cursor: pointer; font-weight: 600 }
figure { display: inline-block; width: 20em; max-width: 100%; margin: .5em .5em 0 0 }
img { width: 100%; border: 1px solid var(--line) }
ins { background: #2da44e33; text-decoration: none } del { background: #cf222e33; text-decoration: none }
.status { color: #fff; background: var(--unsure); border-radius: 4px; padding: .1em .5em; font-size: .8em }
.PASS, .VERIFIED { background: var(--good) } .FAIL, .REPRODUCED { background: var(--bad) }`;

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

const escape = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
const tag = (name: string, text: string): string => `<${name}>${escape(text)}</${name}>`;
const badge = (status?: string): string => (status ? `<b class="status ${escape(status)}">${escape(status)}</b>` : '');
const cell = (text: string): string =>
  /^(PASS|FAIL|INVALID|ERROR)$/.test(text) ? `<td>${badge(text)}</td>` : tag('td', text);
const diffLine = (line: string): string => tag({ '+': 'ins', '-': 'del' }[line[0] ?? ''] ?? 'span', line);

async function draw(block: Block): Promise<string> {
  switch (block.kind) {
    case 'heading':
      return `<h2>${escape(block.text)} ${badge(block.status)}</h2>`;
    case 'text':
      return tag('p', block.text);
    case 'facts':
      return `<dl>${block.facts.map(([label, lines]) => tag('dt', label) + tag('dd', lines.join('\n'))).join('')}</dl>`;
    case 'table': {
      const rows = [block.head.map((text) => tag('th', text)), ...block.rows.map((cells) => cells.map(cell))];
      return `<table>${rows.map((cells) => `<tr>${cells.join('')}</tr>`).join('')}</table>`;
    }
    case 'diff':
      return `<pre>${block.text.split('\n').map(diffLine).join('\n')}</pre>`;
    case 'image': {
      const data = await readFile(block.file, 'base64').catch(() => undefined);
      if (!data) return tag('p', `Screenshot (${block.name}): ${ABSENT}`);
      const image = `<img alt="The page: ${escape(block.name)}" src="data:image/jpeg;base64,${data}">`;
      return `<figure>${image}${tag('figcaption', block.name)}</figure>`;
    }
    case 'details': {
      const summary = `<summary>${escape(block.title)} ${badge(block.status)}</summary>`;
      return `<details${block.status === 'PASS' ? '' : ' open'}>${summary}${await drawAll(block.blocks)}</details>`;
    }
  }
}

const drawAll = async (blocks: Block[]): Promise<string> => (await Promise.all(blocks.map(draw))).join('\n');

/** One file that loads nothing and runs no script. */
export async function toHtml(blocks: Block[]): Promise<string> {
  const title = blocks.find((block) => block.kind === 'heading')?.text ?? 'Report';
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">${tag('title', `Onceover: ${title}`)}
<style>${STYLE}</style>
<main>${await drawAll(blocks)}</main></html>
`;
}
