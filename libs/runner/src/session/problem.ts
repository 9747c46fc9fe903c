import { messageOf, OnceoverError, type Problem } from '@onceover/contract';
import type { Sanitizer } from './sanitizer.js';

/** A problem whose text is already masked. */
export class SetupError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function problemOf(error: unknown, sanitizer: Pick<Sanitizer, 'text' | 'log'>): Problem {
  if (error instanceof SetupError) return error.problem;
  const code = error instanceof OnceoverError ? error.code : 'internal';
  return { code, message: sanitizer.text(messageOf(error)), log: sanitizer.log };
}
