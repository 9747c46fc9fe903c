import { styleText } from 'node:util';
import type { Verdict } from '@onceover/operations';

const isColoured = process.stdout.isTTY && process.stdout.hasColors();

/** An app's text must not steer the terminal, so control characters are shown as escapes. */
export const plain = (text: string): string =>
  text.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (mark) =>
    JSON.stringify(mark)
      .slice(1, -1)
      .replace(/^[^\\]/, () => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** For a name or a cell, which must not be able to start a line of its own. */
export const inline = (text: string): string => plain(text).replaceAll('\n', '\\n');

export const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
  isColoured ? styleText(style, plain(text)) : plain(text);

export const dim = (text: string): string => paint('dim', text);

const COLOURS = { PASS: 'green', FAIL: 'red', INVALID: 'yellow', ERROR: 'magenta' } as const;

export const badge = (verdict: Verdict, width = 0): string => paint(['bold', COLOURS[verdict]], verdict.padEnd(width));

export const indent = (lines: string[], depth: number): string[] =>
  lines.flatMap((line) => line.split('\n')).map((line) => line && ' '.repeat(depth) + line);

export const mark = (ok: boolean): string => (ok ? paint('green', 'ok ') : paint('red', 'bad'));

export const section = (title: string, lines: string[], empty: string): string =>
  [paint('bold', title), ...indent(lines.length > 0 ? lines : [dim(empty)], 2)].join('\n');
