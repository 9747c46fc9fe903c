const BACKSLASH = 0x5c;

/** Replaces ranges of a text from left to right. Everything between them keeps its bytes. */
export class Rewriter {
  readonly #source: string;
  #output = '';
  #copied = 0;

  constructor(source: string) {
    this.#source = source;
  }

  replace(start: number, end: number, replacement: string): void {
    this.#output += this.#source.slice(this.#copied, start) + replacement;
    this.#copied = end;
  }

  edit(start: number, end: number, change: (range: string) => string): void {
    const range = this.#source.slice(start, end);
    const changed = change(range);
    if (changed !== range) this.replace(start, end, changed);
  }

  toString(): string {
    return this.#output + this.#source.slice(this.#copied);
  }
}

export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Where a sticky pattern's match at this index ends, or 0. */
export function endOfMatch(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

/** Where a global pattern next matches, or the end of the text. */
export function nextIndex(pattern: RegExp, text: string, from: number): number {
  return matchAt(pattern, text, from)?.index ?? text.length;
}

/** The index of the closing quote, or the end of a truncated text. A regex would overflow its stack on long strings. */
export function closingQuote(text: string, opening: number): number {
  const quote = text.charCodeAt(opening);
  let index = opening + 1;
  for (let code; index < text.length && (code = text.charCodeAt(index)) !== quote;) index += code === BACKSLASH ? 2 : 1;
  return Math.min(index, text.length);
}
