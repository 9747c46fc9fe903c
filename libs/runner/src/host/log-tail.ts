import { stripVTControlCharacters } from 'node:util';

const TAIL_CHARACTERS = 8000;
const TAIL_LINES = 15;

/** The end of what one or more processes printed. */
export class LogTail {
  #text = '';

  append(chunk: string): void {
    const text = this.#text + chunk;
    // Whole lines only: a line cut in the middle could show the end of a secret without its name.
    this.#text = text.length > TAIL_CHARACTERS ? text.slice(-TAIL_CHARACTERS).replace(/^.*\n?/, '') : text;
  }

  get lines(): string[] {
    return stripVTControlCharacters(this.#text).split(/\r?\n/).filter(Boolean).slice(-TAIL_LINES);
  }
}
