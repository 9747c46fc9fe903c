import type { ReactNode } from 'react';
import { Block } from '../parts/text.js';

const TONES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'plain' };

/** Each file's header lines give way to its name. A file with no hunk keeps them, as they say what became of it. */
export const SourceDiff = ({ diff }: { diff: string }): ReactNode => (
  <Block>
    {diff.split(/^(?=diff --git )/m).map((file, place) => {
      const [header = '', ...lines] = file.replace(/\n$/, '').split('\n');
      const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
      return (
        <span key={place} className="changed">
          <b className="line">{`${header.replace(/^diff --git a\/(.*) b\/\1$/, '$1')}\n`}</b>
          {lines.slice(Math.max(0, firstHunk)).map((line, number) => (
            <span key={number} className={`line ${TONES[line[0]!] ?? ''}`}>{`${line}\n`}</span>
          ))}
        </span>
      );
    })}
  </Block>
);
