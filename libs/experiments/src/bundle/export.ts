import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { locatorOf, mapStrings, type CaseInput } from '@onceover/contract';
import { createRedactor } from '@onceover/redact';
import type { Frozen } from '../freeze.js';
import { anchored, realPath, replaceFolder } from '../paths.js';
import { Bindings } from './bindings.js';
import { placeholder, PROJECT, sealBundle, type Bundle } from './format.js';
import { withoutSecrets } from './secrets.js';
import { withWholeUploads } from './uploads.js';

const ABSOLUTE_PATH = /(?<![\w}.~-])(\/[\w.@+-]+\/[\w.@+-]+)(?:\/[\w.@+-]+)*/g;
const ON_EVERY_MACHINE = /^(\/usr)?\/(bin\/(sh|bash|env)|dev\/\w+)$/;
/** Under these keys a path is the app's, and no file. */
const ROUTES = ['ready', 'path', 'reset', 'goto', 'wait_for_url'];

function isOnPath(program: string): boolean {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, basename(program)));
  const found = candidates.find(existsSync);
  // An interpreter in a virtual environment is a link to the system's, and is not the same program.
  const isOwnFile = realPath(program) === program;
  return found === program || (found !== undefined && isOwnFile && realPath(found) === program);
}

/** Prose needs no binding: a file's name says enough. */
const withShortPaths = (text: string): string =>
  text.replace(ABSOLUTE_PATH, (path, top: string) => (existsSync(top) ? basename(path) : path));

function withoutPaths(input: CaseInput, bindings: Bindings): CaseInput {
  const bind = (path: string, key: string): string =>
    ON_EVERY_MACHINE.test(path)
      ? path
      : bindings.take(path, key === 'cwd' ? 'app_folder' : basename(path), `a path outside the project, in ${key}`);
  const rewrite = (text: string, key: string): string => {
    if (ROUTES.includes(key) || locatorOf(key) === 'endpoint') return text;
    if (key === 'description') return withShortPaths(text);
    const isCommand = ['start', 'setup', 'workers', 'run'].includes(key);
    if (/^\/.+\/./.test(text) && existsSync(text))
      return isCommand && isOnPath(text) ? basename(text) : bind(text, key);
    if (text.startsWith('/') && (key === 'cwd' || locatorOf(key) === 'path')) return bind(text, key);
    return text.replace(ABSOLUTE_PATH, (path, top: string) => (existsSync(top) ? bind(path, key) : path));
  };
  return mapStrings(input, rewrite);
}

/** An experiment's case and launch, without its history, its secrets, or any path of this machine. */
export function toBundle(frozen: Frozen): Bundle {
  const bindings = new Bindings();
  const whole = withWholeUploads(anchored(frozen), frozen.folder);
  const input = replaceFolder({ ...whole, $schema: undefined }, frozen.project, placeholder(PROJECT));
  const portable = withoutSecrets(withoutPaths(input, bindings), bindings);
  const intent = createRedactor().text(withShortPaths(frozen.intent));
  return sealBundle(intent, portable, bindings.descriptions);
}
