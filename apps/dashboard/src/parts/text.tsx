import { useState, type ReactNode } from 'react';

const TONES: Record<string, string> = {
  good: 'PASS VERIFIED ok active',
  bad: 'FAIL ERROR REPRODUCED failed',
  warn: 'INVALID STALE UNAVAILABLE PASS_WITHOUT_REPAIR_PROOF unanswered drift',
};
export const toneOf = (word: string): string =>
  Object.keys(TONES).find((tone) => TONES[tone]!.split(' ').includes(word)) ?? 'plain';

export const spaced = (name: string): string => name.replaceAll('_', ' ');

export const Badge = ({ word, tone = toneOf(word) }: { word: string; tone?: string }): ReactNode => (
  <span className={`badge ${tone}`}>{spaced(word)}</span>
);

/** Findings set the names of tables and columns in backticks. */
export const Prose = ({ text = '' }: { text?: string }): ReactNode =>
  text.split(/`([^`]+)`/).map((part, place) =>
    place % 2 ? (
      <code key={place} className="name">
        {part}
      </code>
    ) : (
      part
    ),
  );

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
export const dateOf = (at: string | number): string => DATE.format(new Date(at));
export const clockOf = (at: string | number): string => CLOCK.format(new Date(at));

export function Copy({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const [outcome, setOutcome] = useState<string>();
  // A page that is not served from loopback or over TLS has no clipboard.
  const write = async (): Promise<void> => navigator.clipboard.writeText(text);
  const copy = (): Promise<void> =>
    write().then(
      () => setOutcome('Copied'),
      () => setOutcome('Not copied'),
    );
  return (
    <button onClick={copy} onBlur={() => setOutcome(undefined)}>
      {outcome ?? label}
    </button>
  );
}

export const Command = ({ text }: { text: string }): ReactNode => (
  <div className="command">
    <code>{text.split(/(--[\w-]+)/).map((part, place) => (place % 2 ? <span key={place}>{part}</span> : part))}</code>
    <Copy text={text} />
  </div>
);

/** It may scroll, so the keyboard must be able to reach it. */
export const Block = ({ children }: { children: ReactNode }): ReactNode => <pre tabIndex={0}>{children}</pre>;
