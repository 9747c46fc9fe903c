import { OnceoverError } from '../errors.js';

export interface CaseProblem {
  file: string;
  line?: number;
  /** Such as `journey[2].fill.value`. Empty when the problem is with the file as a whole. */
  field: string;
  message: string;
}

const MAX_SHOWN = 20;

function describe({ file, line, field, message }: CaseProblem): string {
  return `${file}${line ? `:${line}` : ''}: ${field ? `${field}: ` : ''}${message}`;
}

export class CaseError extends OnceoverError {
  readonly problems: CaseProblem[];

  constructor(problems: CaseProblem[]) {
    const shown = problems.slice(0, MAX_SHOWN);
    super('bad_case', shown.map(describe).join('\n'));
    this.problems = shown;
  }
}
