import { looksLikeId, UUID } from './identifiers.js';
import { CUT } from './partial-json.js';

export type JsonType = 'null' | 'boolean' | 'number' | 'string' | 'array' | 'object';

/** All the values seen at one place in a document. */
export interface Shape {
  types: Partial<Record<JsonType, number>>;
  fractional?: boolean;
  /** The format of every non-empty string so far; empty once they differ. */
  format?: string;
  /** The words seen under a key such as `status`; null once they prove to be free text. */
  words?: string[] | null;
  items?: Shape;
  /** `absent` counts the whole objects that lacked the field. */
  fields?: Map<string, { shape: Shape; absent: number }>;
  /** The values under keys that are data, such as ids. */
  entries?: Shape;
}

/** Says whether a key or a word may be kept. A secret may not. */
export type MayKeep = (text: string) => boolean;

export const MAX_DEPTH = 16;
const MAX_ITEMS = 200;
const MAX_FIELDS = 200;
const MAX_WORDS = 12;
/** Its value says which of several kinds of record an object is. */
export const VARIANT_KEY = /^(?:type|kind|object|event|event_?[tT]ype|__typename)$/;
const ENUM_KEY = new RegExp(`^(?:status|state|role|currency|visibility)$|${VARIANT_KEY.source}`);
/** The first or the last page rightly lacks it. */
export const PAGING_KEY =
  /^(?:(?:next|prev|previous)[_-]?(?:page)?[_-]?(?:cursor|token|url|link|offset|marker)?|(?:end|start)?_?cursor|after|before|continuation_?token|@odata\.nextLink|LastEvaluatedKey)$/i;

export const emptyShape = (): Shape => ({ types: {} });

export const typeOf = (value: unknown): JsonType =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : (typeof value as JsonType);

export const seenIn = ({ types }: Shape): number => Object.values(types).reduce((sum, count) => sum + count, 0);

export const firstItems = (list: unknown[]): unknown[] => (list.length > MAX_ITEMS ? list.slice(0, MAX_ITEMS) : list);

/** The known fields that an object lacks. One that was cut short lacks none. */
export function absentFrom(object: object, fields: Map<string, unknown>): string[] {
  let present = 0;
  for (const key in object) if (fields.has(key)) present++;
  return present === fields.size || CUT in object
    ? []
    : [...fields.keys()].filter((key) => !Object.hasOwn(object, key));
}

export function formatOf(text: string): string {
  if (text[4] === '-' && /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))?$/.test(text))
    return text.length === 10 ? 'date' : 'date-time';
  return text.length === 36 && UUID.test(text) ? 'uuid' : '';
}

export function learn(shape: Shape, value: unknown, mayKeep: MayKeep, key = '', depth = 0): void {
  const type = typeOf(value);
  if (depth < MAX_DEPTH && type === 'object') learnFields(shape, value as Record<string, unknown>, mayKeep, depth);
  if (depth < MAX_DEPTH && Array.isArray(value))
    for (const item of firstItems(value)) learn((shape.items ??= emptyShape()), item, mayKeep, '', depth + 1);
  if (type === 'number' && !Number.isInteger(value)) shape.fractional = true;
  if (typeof value === 'string' && value !== '') learnText(shape, value, key, mayKeep);
  shape.types[type] = (shape.types[type] ?? 0) + 1;
}

function learnText(shape: Shape, text: string, key: string, mayKeep: MayKeep): void {
  if (shape.format !== '') shape.format = common(shape.format, formatOf(text));
  if (shape.words === null || shape.words?.includes(text)) return;
  const words = shape.words ?? [];
  const isWord = ENUM_KEY.test(key) && words.length < MAX_WORDS && /^[a-z_.-]{1,40}$/i.test(text) && mayKeep(text);
  shape.words = isWord ? [...words, text] : null;
}

function learnFields(shape: Shape, object: Record<string, unknown>, mayKeep: MayKeep, depth: number): void {
  const fields = (shape.fields ??= new Map());
  for (const key of absentFrom(object, fields)) fields.get(key).absent++;
  for (const key in object) {
    if (key === CUT) continue;
    let field = fields.get(key);
    if (!field && fields.size < MAX_FIELDS && !looksLikeId(key) && mayKeep(key))
      fields.set(key, (field = { shape: emptyShape(), absent: shape.types.object ?? 0 }));
    learn(field?.shape ?? (shape.entries ??= emptyShape()), object[key], mayKeep, field ? key : '', depth + 1);
  }
}

const common = (one?: string, other?: string): string | undefined =>
  one === undefined || other === undefined || one === other ? (one ?? other) : '';

/** The shape of both sets of values. It may share parts with either. */
export function mergeShapes(one: Shape | undefined, other: Shape | undefined): Shape | undefined {
  if (!one || !other) return one ?? other;
  const types = { ...one.types };
  for (const [type, count] of Object.entries(other.types) as [JsonType, number][])
    types[type] = (types[type] ?? 0) + count;
  const fields: Shape['fields'] = new Map();
  for (const key of new Set([...(one.fields?.keys() ?? []), ...(other.fields?.keys() ?? [])])) {
    const [a, b] = [one.fields?.get(key), other.fields?.get(key)];
    const absent = (a?.absent ?? one.types.object ?? 0) + (b?.absent ?? other.types.object ?? 0);
    fields.set(key, { shape: mergeShapes(a?.shape, b?.shape)!, absent });
  }
  const words = [...new Set([...(one.words ?? []), ...(other.words ?? [])])];
  const isFreeText = one.words === null || other.words === null || words.length > MAX_WORDS;
  return {
    types,
    fractional: one.fractional || other.fractional,
    format: common(one.format, other.format),
    words: isFreeText ? null : words.length > 0 ? words : undefined,
    items: mergeShapes(one.items, other.items),
    fields: types.object ? fields : undefined,
    entries: mergeShapes(one.entries, other.entries),
  };
}
