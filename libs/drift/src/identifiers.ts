import { isObject } from './sample.js';

export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const ID_SHAPES = new RegExp(
  [
    /^-?\d+$/,
    /^[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}$/,
    /^\d{4}-\d\d-\d\d/,
    /^(?=.*\d)[\da-f]{7,}$/, // hashes
    /^(?=(?:.*?\d){2})[A-Za-z\d]{16,}$/, // ULIDs and other random text
    /^[a-z]{2,8}_(?=.*[A-Z\d])(?!v\d$)[A-Za-z\d]+$/, // ord_8f2K
    /^[A-Z]{1,8}-\d+$/,
    /@|%|\[secret:/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Whether a path segment or an object's key is data by its look alone. */
export const looksLikeId = (text: string): boolean => text.length > 64 || ID_SHAPES.test(text);

const NAMING_KEY = /^(?:id|key|code|sku|slug|name|login|username|handle|path|tag|tag_name|ref|sha)$/;
const MOST_NAMES = 100;

/** The values by which a document names its records: its own first, then those of the records in it. */
export function namesIn(json: unknown, depth = 2, names: string[] = []): string[] {
  // Lists may nest without end, so only two levels are opened.
  if (Array.isArray(json))
    for (const item of json
      .slice(0, MOST_NAMES)
      .flatMap((one: unknown) => (Array.isArray(one) ? one.slice(0, MOST_NAMES) : [one])))
      if (isObject(item)) namesIn(item, Math.min(depth, 1), names);
  if (!isObject(json)) return names;
  for (const key in json) {
    const value = json[key];
    if (names.length >= MOST_NAMES) break;
    if (typeof value === 'string') {
      if (value.length <= 64 && NAMING_KEY.test(key)) names.push(value);
    } else if (depth > 0) namesIn(value, depth - 1, names);
  }
  return names;
}
