import type { FileKind } from '../files/file-kind.js';
import { CaseError } from './case-error.js';

export const CASE_FILE: FileKind = {
  error: (file, message, line) => new CaseError([{ file, line, field: '', message }]),
  maxMiB: 1,
  maxDepth: 64,
  maxItems: 200_000,
  whenLarger: 'Move seed data into a setup: command.',
};
