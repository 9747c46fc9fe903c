import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { mapStrings, type CaseInput } from '@onceover/contract';
import { createRedactor, isSecretName } from '@onceover/redact';
import type { Frozen } from '../freeze.js';
import { anchored, realPath, replaceFolder } from '../paths.js';
import { placeholder, PROJECT, sealBundle, type Bundle } from './format.js';

const PLACEHOLDER = /^\w*\s?\{[\w.-]+\}$/;
const ABSOLUTE_PATH = /(?<![\w}.~-])(\/[\w.@+-]+\/[\w.@+-]+)(?:\/[\w.@+-]+)*/g;
const ON_EVERY_MACHINE = /^\/(bin\/(ba)?sh|usr\/bin\/env|dev\/\w+)$/;
/** A shorter secret is too likely to be part of some other word. */
const MIN_SOUGHT_LENGTH = 8;

/** The values that stay behind, each under a name. */
class Bindings {
  readonly descriptions: Record<string, string> = { [PROJECT]: "the project's folder" };
  readonly #names = new Map<string, string>();

  take(value: string, hint: string, description: string): string {
    if (!this.#names.has(value)) {
      const stem =
        hint
          .toLowerCase()
          .replace(/[^a-z\d]+/g, '_')
          .replace(/^_|_$/g, '') || 'value';
      let name = stem;
      for (let count = 2; name in this.descriptions; count++) name = `${stem}_${count}`;
      this.descriptions[name] = description;
      this.#names.set(value, name);
    }
    return placeholder(this.#names.get(value)!);
  }
}

function isOnPath(program: string): boolean {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, basename(program)));
  const found = candidates.find(existsSync);
  // An interpreter in a virtual environment is a link to the system's, and is not the same program.
  const isOwnFile = realPath(program) === program;
  return found === program || (found !== undefined && isOwnFile && realPath(found) === program);
}

function withoutPaths(input: CaseInput, bindings: Bindings): CaseInput {
  const bind = (path: string, key: string): string =>
    ON_EVERY_MACHINE.test(path)
      ? path
      : bindings.take(path, key === 'cwd' ? 'app_folder' : basename(path), `a path outside the project, in ${key}`);
  const rewrite = (text: string, key: string): string => {
    if (['ready', 'path', 'reset', 'http'].includes(key)) return text;
    const isCommand = ['start', 'setup', 'workers', 'run'].includes(key);
    if (/^\/.+\/./.test(text) && existsSync(text))
      return isCommand && isOnPath(text) ? basename(text) : bind(text, key);
    if (text.startsWith('/') && ['cwd', 'sqlite', 'file'].includes(key)) return bind(text, key);
    return text.replace(ABSOLUTE_PATH, (path, top: string) => (existsSync(top) ? bind(path, key) : path));
  };
  return { ...input, ...mapStrings({ app: input.app, state: input.state }, rewrite) };
}

/** Each value under a secret's name: in a field, typed into a control, or after an option such as `--token`. */
function findSecrets(value: unknown, found: Map<string, string>, name = ''): Map<string, string> {
  if (typeof value === 'string' || typeof value === 'number') {
    if (isSecretName(name) && value !== '' && !PLACEHOLDER.test(String(value))) found.set(String(value), name);
  } else if (Array.isArray(value)) {
    const optionBefore = (index: number): string | undefined => /^--?([\w-]+)$/.exec(String(value[index - 1]))?.[1];
    value.forEach((item, index) => findSecrets(item, found, optionBefore(index) ?? name));
  } else if (value && typeof value === 'object') {
    const { selector } = value as { selector?: unknown };
    const control = String(selector)
      .split(/[^\w-]+/)
      .find(isSecretName);
    for (const [key, item] of Object.entries(value))
      if (!NAMES_ONLY.includes(key)) findSecrets(item, found, key === 'value' ? (control ?? '') : key);
  }
  return found;
}

/** These say where a value is found, and hold none. */
const NAMES_ONLY = ['capture', 'from_request', 'from_reply'];
const isAddress = (key: string): boolean => key === 'selector' || key.startsWith('wait_for') || key === 'click';

function withoutSecrets(input: CaseInput, bindings: Bindings): CaseInput {
  const secrets = [...findSecrets(input, new Map())].sort(([a], [b]) => b.length - a.length);
  const redactor = createRedactor({ keep: /\{[\w.-]+\}/ });
  const bind = (value: string, name: string): string => bindings.take(value, name, `a secret, in ${name}`);
  const spelled = JSON.parse(JSON.stringify(input), (key, value: unknown) =>
    typeof value === 'number' &&
    secrets.some(([secret, name]) => secret === `${value}` && [name, 'value'].includes(key))
      ? String(value)
      : value,
  ) as CaseInput;
  return mapStrings(spelled, (text, key) => {
    if (isAddress(key)) return text;
    const whole = secrets.find(([secret]) => secret === text);
    if (whole) return bind(...whole);
    const sought = secrets.filter(([secret]) => secret.length >= MIN_SOUGHT_LENGTH && text.includes(secret));
    // A secret that is a plain word, such as "password", is also the name of routes and fields.
    const rest = sought
      .filter(([secret]) => !isSecretName(secret))
      .reduce((result, [secret, name]) => result.replaceAll(secret, bind(secret, name)), text);
    return redactor.body(rest) === rest && redactor.text(rest) === rest ? rest : bind(text, key);
  });
}

/** An experiment's case and launch, without its history, its secrets, or any path of this machine. */
export function toBundle(frozen: Frozen): Bundle {
  const bindings = new Bindings();
  const input = replaceFolder({ ...anchored(frozen), $schema: undefined }, frozen.project, placeholder(PROJECT));
  const portable = withoutSecrets(withoutPaths(input, bindings), bindings);
  const intent = createRedactor().text(replaceFolder(frozen.intent, frozen.project, '.'));
  return sealBundle(intent, portable, bindings.descriptions);
}
