import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { parse } from 'lossless-json';
import { CaseError } from '../case/case-error.js';
import { CASE_FILE } from '../case/case-file-kind.js';
import type { CaseDocument } from '../case/document.js';
import { isMapping } from '../case/fields.js';
import { CaseSchema, type CaseInput } from '../case/schema.js';
import { mapStrings, type CaseSource } from '../case/source.js';
import { unlocated, validate } from '../case/validate.js';
import { OnceoverError } from '../errors.js';
import { parseJsonText } from '../files/json-text.js';
import { jsonLeaves, parseJson } from '../json.js';
import { fromContention } from './contention.js';
import type { CrashLabKind } from './detect.js';
import { pythonDigest } from './python-digest.js';
import { fromRecoveryCase } from './recovery-case.js';
import { TheirCaseSchema, TheirContentionSchema } from './schema.js';

const BUNDLE_FORMAT = 'crashlab-regression.v1';
const NEEDS_IMPORT =
  'This is a CrashLab bundle. Bind it to a checkout with "onceover experiment import FILE --project DIR --bind app_python=PATH".';

function refuse(file: string, field: string, message: string): never {
  throw new CaseError([{ file, field, message }]);
}

/** Without what is undefined, and without empty parts that say nothing. */
function tidied(input: CaseInput, file: string): CaseSource['input'] {
  const tidy = JSON.parse(JSON.stringify(input)) as CaseSource['input'];
  if (tidy.before?.length === 0) delete tidy.before;
  if (Object.keys(tidy.app.env ?? {}).length === 0) delete tidy.app.env;
  if (tidy.app.cwd === '.') delete tidy.app.cwd;
  validate(CaseSchema, unlocated(tidy), `${file}, as translated`);
  return tidy;
}

function readJson(text: string, file: string): Record<string, unknown> {
  // Only for its errors, which name the line: the other parser keeps every digit.
  parseJsonText(text, file, CASE_FILE);
  const value = parseJson(text);
  if (!isMapping(value)) refuse(file, '', "has CrashLab's keys, and is not valid JSON. Mend its syntax.");
  const unsafe = jsonLeaves(value).find(([, cell]) => isMapping(cell) || cell === Infinity || cell === -Infinity);
  if (unsafe) refuse(file, unsafe[0], 'is a number that would lose digits. Put it in quotes.');
  return value;
}

export interface CrashLabBundle {
  intent: string;
  /** What must be bound besides the project, and what each name stands for. */
  bindings: Record<string, string>;
  bind(project: string, python?: string): CaseSource;
}

function assertProgram(python: string): void {
  try {
    accessSync(python, constants.X_OK);
    if (isAbsolute(python) && statSync(python).isFile()) return;
  } catch {
    // Reported below, like any other path that is no program.
  }
  throw new OnceoverError('bad_binding', `app_python must be the whole path of an interpreter, and ${python} is not.`);
}

function checkedBundle(text: string, file: string): { intent: string; theirs: object } {
  const bundle = readJson(text, file);
  if (bundle.format !== BUNDLE_FORMAT) refuse(file, 'format', `is not ${BUNDLE_FORMAT}, the one that is read.`);
  const spelled = parse(text) as Record<string, unknown>;
  for (const part of ['behavior', 'launch'])
    if (!isMapping(bundle[part]) || pythonDigest(spelled[part]) !== bundle[`${part}_sha256`])
      refuse(file, part, 'was edited: it does not match its digest. Restore the file, or export it again.');
  return { intent: String(bundle.intent ?? ''), theirs: { ...(bundle.behavior as object), app: bundle.launch } };
}

const translateCase = (located: CaseDocument, file: string, folder: string): CaseSource['input'] =>
  tidied(fromRecoveryCase(validate(TheirCaseSchema, located, file), folder), file);

export function readBundle(text: string, file: string): CrashLabBundle {
  const { intent, theirs } = checkedBundle(text, file);
  return {
    intent,
    bindings: text.includes('{APP_PYTHON}') ? { app_python: "the app's Python interpreter" } : {},
    bind(project, python = '') {
      if (python) assertProgram(python);
      const values: Record<string, string> = { '{PROJECT}': project, '{APP_PYTHON}': python };
      const bound = mapStrings(theirs, (text) => text.replace(/\{(PROJECT|APP_PYTHON)\}/g, (name) => values[name]!));
      return { input: translateCase(unlocated(bound), file, project), folder: project };
    },
  };
}

export interface CrashLabFile {
  kind: CrashLabKind;
  text: string;
  file: string;
  folder: string;
  lineOf: CaseDocument['lineOf'];
}

/** One of CrashLab's files as a case of ours. A bundle becomes a template, since it is bound to no checkout. */
export function translate({ kind, text, file, folder, lineOf }: CrashLabFile): CaseSource['input'] {
  if (kind === 'bundle')
    return translateCase(
      unlocated({ ...checkedBundle(text, file).theirs, setup_required: NEEDS_IMPORT }),
      file,
      folder,
    );
  const located = { value: readJson(text, file), lineOf };
  if (kind === 'case') return translateCase(located, file, folder);
  return tidied(fromContention(validate(TheirContentionSchema, located, file)), file);
}
