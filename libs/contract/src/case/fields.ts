import * as v from 'valibot';
import { suggest } from '../suggest.js';

/** The building blocks of the case schema. Every message here says how to mend the value. */

export const isMapping = (input: unknown): input is Record<string, unknown> =>
  typeof input === 'object' && input !== null && !Array.isArray(input);

function found({ input }: v.BaseIssue<unknown>): string {
  if (input === null || input === undefined) return 'nothing';
  if (Array.isArray(input)) return 'a list';
  return typeof input === 'object' ? 'a mapping' : `a ${typeof input}`;
}

export const expected =
  (what: string) =>
  (issue: v.BaseIssue<unknown>): string =>
    `expected ${what}, found ${found(issue)}.`;

export function mapping<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  const keys = Object.keys(entries);
  return v.strictObject(entries, (issue) => {
    if (issue.expected === 'never') return `unknown key. ${suggest(String(issue.input), keys)}`;
    if (issue.expected === 'Object') return expected(`a mapping with ${keys.join(', ')}`)(issue);
    return 'is missing. Add it.';
  });
}

type Refined<Input, Output> = v.GenericSchema<Input, Output>;

/**
 * Validates against the one option that `choose` picks, so that an error is about that option and not about a union.
 * The JSON Schema converter asks with no input, and gets all of them.
 */
export function oneOf<const Options extends v.GenericSchema[]>(
  options: Options,
  choose: (input: unknown) => v.GenericSchema | undefined,
  problem: (issue: v.BaseIssue<unknown>) => string,
): Refined<v.InferInput<Options[number]>, v.InferOutput<Options[number]>> {
  return v.lazy((input) => (input === undefined ? v.union(options) : (choose(input) ?? v.never(problem))));
}

/** A mapping whose kind is told by which one of `variants`' keys it has. */
export function keyed<const Variants extends Record<string, v.GenericSchema>>(
  variants: Variants,
  noun: string,
): Refined<v.InferInput<Variants[keyof Variants]>, v.InferOutput<Variants[keyof Variants]>> {
  const kinds = Object.keys(variants);
  const kindsIn = (input: unknown): string[] => (isMapping(input) ? kinds.filter((kind) => kind in input) : []);
  return oneOf(
    Object.values(variants),
    (input) => (kindsIn(input).length === 1 ? variants[kindsIn(input)[0]!] : undefined),
    (issue) => {
      const present = kindsIn(issue.input);
      if (present.length > 1) return `has both ${present.join(' and ')}. Start a new ${noun} with "- " for each.`;
      const typed = isMapping(issue.input) ? Object.keys(issue.input) : [];
      const first = typed.find((key) => suggest(key, kinds).endsWith('?')) ?? typed[0];
      if (first !== undefined) return `unknown ${noun} "${first}". ${suggest(first, kinds)}`;
      if (typeof issue.input === 'string' && kinds.includes(issue.input))
        return `has no value. Write "${issue.input}: …".`;
      return expected(`a ${noun} such as "${kinds[0]}: …"`)(issue);
    },
  );
}

export function list<Item extends v.GenericSchema>(item: Item): v.ArraySchema<Item, v.ErrorMessage<v.ArrayIssue>> {
  return v.array(item, expected('a list, with "- " before each item'));
}

/** A list, or a single item that stands for a list of one. */
export function oneOrMore<Item extends v.GenericSchema>(
  item: Item,
): Refined<v.InferInput<Item> | v.InferInput<Item>[], v.InferOutput<Item>[]> {
  const many = list(item);
  const one = v.pipe(
    item,
    v.transform((only: v.InferOutput<Item>) => [only]),
  );
  return oneOf([many, one], (input) => (Array.isArray(input) ? many : one), expected('a list'));
}

export function choice<const Names extends readonly string[]>(
  names: Names,
): v.PicklistSchema<Names, v.ErrorMessage<v.PicklistIssue>> {
  return v.picklist(names, (issue) => `${issue.received} is not known. ${suggest(String(issue.input), names)}`);
}

export function dictionary<Value extends v.GenericSchema>(
  value: Value,
): Refined<Record<string, v.InferInput<Value>>, Record<string, v.InferOutput<Value>>> {
  const notMapping = expected('a mapping of "name: value"');
  // Valibot's record leaves out `constructor`, `prototype` and `__proto__`, which are fair names for a field or a column.
  const named = v.pipe(
    v.custom<Record<string, unknown>>(isMapping, notMapping),
    v.transform((input) => new Map(Object.entries(input))),
    v.map(v.string(), value),
    v.transform((entries) => Object.fromEntries(entries)),
  );
  return oneOf([v.record(v.string(), value)], () => named, notMapping);
}

function notText(issue: v.BaseIssue<unknown>): string {
  const mend =
    issue.input === null
      ? 'Give it a value. YAML reads an unquoted # as a comment: write "#buy" in quotes.'
      : 'Put text that holds ": ", braces or brackets in quotes.';
  return `${expected('text')(issue)} ${mend}`;
}

/** YAML reads `5000` and `true` as values; where text is wanted, they mean their spelling. */
export const text = v.pipe(v.union([v.string(), v.number(), v.boolean()], notText), v.transform(String));

export const filledText = v.pipe(
  text,
  v.check((value) => value.trim() !== '', 'is empty. Give it a value.'),
);

export function wholeNumber(min: number, max: number): Refined<number | string, number> {
  const problem = `expected a whole number from ${min} to ${max}.`;
  return v.pipe(
    v.union([v.number(), v.pipe(v.string(), v.regex(/^\d+(?:\.0+)?$/, problem))], problem),
    v.transform(Number),
    v.check((value) => Number.isInteger(value) && value >= min && value <= max, problem),
  );
}

export const formatVersion = (noun: string): Refined<1 | '1', 1 | '1'> =>
  v.picklist([1, '1'], `is not a ${noun} that this release reads. Upgrade Onceover, or write 1.`);

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m)$/;
const NEEDS_UNIT = 'expected a time with its unit, such as 500ms, 10s or 2m.';

/** Milliseconds. A bare number is refused: some tools mean seconds by it, and others milliseconds. */
export const duration = v.pipe(
  v.string(NEEDS_UNIT),
  v.regex(DURATION, NEEDS_UNIT),
  v.transform((typed) => {
    const [, amount, unit] = DURATION.exec(typed)!;
    return Math.round(Number(amount) * UNIT_MS[unit!]!);
  }),
  v.check((ms) => ms <= 30 * 60_000, 'is longer than the limit of 30m. Shorten it.'),
);

/** A path on the app, a whole URL, or a placeholder that gives either. */
export const location = v.pipe(
  filledText,
  v.check((value) => /^(\/|\{|https?:\/\/)/.test(value), 'expected a path that starts with "/", or a URL.'),
  v.check((value) => !/^http[^{]*$/.test(value) || URL.canParse(value), 'is not a valid URL. Check its host and port.'),
);

export const scalar = v.union([v.string(), v.number(), v.boolean(), v.null()], expected('text, a number or null'));
