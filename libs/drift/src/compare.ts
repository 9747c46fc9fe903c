import { finding, isDrift, type Finding } from './finding.js';
import { looksLikeId } from './identifiers.js';
import { CUT } from './partial-json.js';
import {
  absentFrom,
  firstItems,
  formatOf,
  PAGING_KEY,
  seenIn,
  typeOf,
  VARIANT_KEY,
  type MayKeep,
  type Shape,
} from './shape.js';

/** How many values must agree before a type, and anything else, is held to be the rule. */
export const ENOUGH = { forType: 5, forRule: 20 };
const MOST_FINDINGS = 20;
const ITEM = Symbol('an item of a list');

type Step = string | typeof ITEM;

/** Such as the first `{ "type": "refund" }` among payments. An error is not one more kind of record. */
function isNewVariant({ fields }: Shape, object: Record<string, unknown>): boolean {
  return Object.entries(object).some(([key, word]) => {
    const words = VARIANT_KEY.test(key) && fields?.get(key)?.shape.words;
    return words && typeof word === 'string' && !words.includes(word) && !/error|fail/i.test(word);
  });
}

/** What in a value departs from a shape. An accepted shape is taken at its word, however few its samples. */
export function compare(root: Shape, json: unknown, isAccepted: boolean, mayKeep: MayKeep): Finding[] {
  const found: Finding[] = [];
  const forType = isAccepted ? 1 : ENOUGH.forType;
  // The items of one list are alike by chance or by filter, so a rule takes as many replies as values.
  const forRule = isAccepted ? 1 : seenIn(root) >= ENOUGH.forRule ? ENOUGH.forRule : Infinity;

  // Paths are only spelled out for a finding, which is rare.
  const path: Step[] = [];

  function report(
    kind: Finding['kind'],
    severity: Finding['severity'],
    expected: string,
    actual: string,
    ...last: Step[]
  ) {
    const field = [...path, ...last].reduce<string>((text, step) => text + (step === ITEM ? '[]' : `.${step}`), '$');
    const isRoom = found.length < MOST_FINDINGS || severity !== 'note';
    if (isRoom && !found.some((one) => one.kind === kind && one.field === field))
      found.push(finding(kind, severity, field, expected, actual));
  }

  function descend(step: Step, shape: Shape | undefined, value: unknown): void {
    if (!shape) return;
    path.push(step);
    visit(shape, value);
    path.pop();
  }

  function visitObject(shape: Shape, object: Record<string, unknown>): void {
    const before = found.length;
    visitFields(shape, object);
    if (found.length > before && !isAccepted && isNewVariant(shape, object))
      found.push(...found.splice(before).filter((one) => !isDrift(one)));
  }

  function visitFields({ fields, entries, types }: Shape, object: Record<string, unknown>): void {
    if (!fields) return;
    for (const key of absentFrom(object, fields)) {
      const { shape, absent } = fields.get(key)!;
      if (absent === 0 && seenIn(shape) >= forRule && !PAGING_KEY.test(key))
        report('missing_required_field', 'high', Object.keys(shape.types).join(' or '), 'nothing', key);
    }
    for (const key in object) {
      const field = fields.get(key);
      if (field) descend(key, field.shape, object[key]);
      else if (key === CUT) continue;
      else if (looksLikeId(key)) descend('*', entries, object[key]);
      else if (!entries && types.object! >= forRule && mayKeep(key))
        report('new_field', 'note', 'nothing', typeOf(object[key]), key);
    }
  }

  function visitText({ format, words, types }: Shape, text: string): void {
    if (text === '' || types.string! < forRule) return;
    if (format && formatOf(text) !== format) report('format_changed', 'medium', format, formatOf(text) || 'other text');
    if (words && !words.includes(text)) report('new_enum_value', 'note', words.join(' or '), 'another value');
  }

  function visit(shape: Shape, value: unknown): void {
    const type = typeOf(value);
    if (!shape.types[type]) {
      const known = seenIn(shape) - (shape.types.null ?? 0);
      const expected = Object.keys(shape.types).join(' or ');
      if (type !== 'null' && known >= forType) report('type_mismatch', 'high', expected, type);
      if (type === 'null' && known >= forRule)
        report('became_null', isAccepted && !PAGING_KEY.test(String(path.at(-1))) ? 'high' : 'note', expected, type);
    } else if (type === 'object') visitObject(shape, value as Record<string, unknown>);
    else if (Array.isArray(value)) for (const item of firstItems(value)) descend(ITEM, shape.items, item);
    else if (typeof value === 'string') visitText(shape, value);
    else if (type === 'number' && !shape.fractional && !Number.isInteger(value) && shape.types.number! >= forRule)
      report('became_fractional', 'note', 'a whole number', 'a fraction');
  }

  visit(root, json);
  return found;
}
