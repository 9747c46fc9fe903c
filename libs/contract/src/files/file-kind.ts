import { OnceoverError } from '../errors.js';

/** The limits for one kind of file that users hand us. */
export interface FileKind {
  error(file: string, problem: string, line?: number): Error;
  maxMiB: number;
  maxDepth: number;
  /** How much a parser may be given to hold: values of JSON, or words, marks and spaces of YAML. */
  maxItems: number;
  /** The mend for a file that is too large. */
  whenLarger: string;
  /** The mend for a file that is not JSON at all. */
  whenOther?: string;
}

export const fileError =
  (code: string): FileKind['error'] =>
  (file, problem, line) =>
    new OnceoverError(code, `${file}${line ? `:${line}` : ''}: ${problem}`);

export type Refuse = (problem: string, offset?: number) => never;

/** Gives a function that throws the kind's error for the line at an offset into `text`. */
export const refuser =
  (kind: FileKind, file: string, text = ''): Refuse =>
  (problem, offset) => {
    throw kind.error(file, problem, offset === undefined ? undefined : lineAt(text, offset));
  };

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

export const NO_COMMENTS = 'JSON has no comments. Remove it.';

export const tooLarge = ({ maxMiB, whenLarger }: FileKind): string =>
  `is larger than the limit of ${maxMiB} MiB. ${whenLarger}`;

export const tooDeep = ({ maxDepth }: FileKind): string => `is nested more than ${maxDepth} levels deep. Flatten it.`;

export const tooMany = ({ maxItems, whenLarger }: FileKind, items: string): string =>
  `has more than ${maxItems.toLocaleString('en-US')} ${items}. ${whenLarger}`;
