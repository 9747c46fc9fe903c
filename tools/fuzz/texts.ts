import fc from 'fast-check';
import type { Parser } from './parsers.js';

/** A few pieces of a parser's grammar, in any order. */
export const soup = ({ pieces }: Parser, minLength: number, maxLength: number): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength, size: 'max' }).map((parts) => parts.join(''));

/** What finds deep recursion and backtracking: a start, a part that repeats, a middle, another that repeats, an end. */
export type Pump = [start: string, opening: string, middle: string, closing: string, end: string];

const CLOSERS: Record<string, string> = { '[': ']', '{': '}' };
const closersOf = (opening: string): string => [...opening].reduce((all, mark) => (CLOSERS[mark] ?? '') + all, '');

/** Each piece over and over, and each bracket nested and closed again. */
export const plainPumps = ({ pieces }: Parser): Pump[] => pieces.map((piece) => ['', piece, '1', closersOf(piece), '']);

export const pumps = (parser: Parser): fc.Arbitrary<Pump> =>
  fc
    .tuple(soup(parser, 0, 2), soup(parser, 1, 3), soup(parser, 0, 1), soup(parser, 0, 1))
    .map(([start, opening, middle, end]) => [start, opening, middle, closersOf(opening), end]);

export function pumped([start, opening, middle, closing, end]: Pump, length: number): string {
  const times = Math.ceil(length / (opening + closing).length);
  return start + opening.repeat(times) + middle + closing.repeat(times) + end;
}
