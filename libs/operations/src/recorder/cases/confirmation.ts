import type { Screen } from './page-watcher.js';

const SUCCESS =
  /\b(?:success(?:ful(?:ly)?)?|thanks?|saved|created|added|updated|deleted|removed|sent|submitted|confirmed|placed|received|posted|published|uploaded|booked|completed?)\b/i;
const DOUBT = /\b(?:not?|never|cannot|errors?|failed|invalid|already|again|will|until|being|wait)\b|n['’]t\b|\.\.$/i;
const TIME =
  /\b(?:now|ago|today|tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day|morning|afternoon|evening)\b/i;
const WORD = /^\p{L}[\p{Ll}\p{Lo}\p{M}'’]{0,19}[,.!。]?$/u;
const LONGEST = 80;

/** A digit, a hyphen or a capital within a word may be an id. */
const isPlain = (sentence: string): boolean =>
  sentence.length <= LONGEST && sentence.split(' ').every((word) => WORD.test(word));

const sentencesOf = (text: string): string[] =>
  text.split(/[\n\t]|(?<=[.!]) /).map((sentence) => sentence.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}.!。…]+$/gu, ''));

/**
 * Words that told the user that a write went through: new since `from`, still shown at `until`, and the same next time.
 * A wrong choice would fail a sound app, so anything doubtful gives none.
 */
export function confirmationIn(screens: Screen[], from: number, until: number, typed: string[]): string | undefined {
  const last = screens.findLast(({ at }) => at >= from && at < until);
  if (!last) return undefined;
  const earlier = screens.filter(({ at }) => at < from).map(({ text }) => text);
  const ownWords = typed.map((value) => value.trim().toLowerCase()).filter(({ length }) => length > 2);
  const isOwn = (sentence: string): boolean =>
    ownWords.some((value) => sentence.toLowerCase().includes(value) || value.includes(sentence.toLowerCase()));
  return [...last.successes.flatMap(sentencesOf), ...sentencesOf(last.text).filter((line) => SUCCESS.test(line))].find(
    (sentence) =>
      isPlain(sentence) &&
      !DOUBT.test(sentence) &&
      !TIME.test(sentence) &&
      !isOwn(sentence) &&
      !earlier.some((text) => text.includes(sentence)),
  );
}
