import { fieldsOf, parseJson, textOf } from '../json.js';

const LIST_MARKER = '\0json:';

export interface Content {
  text: string;
  /** The parts that are not text, such as images. */
  others: unknown[];
}

/** Undefined if it is nested too deeply to be written out. */
function asJson(part: unknown): string | undefined {
  try {
    return JSON.stringify(part);
  } catch {
    return undefined;
  }
}

/** Plain text, or a NUL byte, `json:` and then parts. Parts that do not parse are kept as they are stored. */
export function decodeContent(stored: string | null): Content {
  const parsed = stored?.startsWith(LIST_MARKER) ? parseJson(stored.slice(LIST_MARKER.length)) : undefined;
  if (parsed === undefined) return { text: stored ?? '', others: [] };
  const texts: string[] = [];
  const others: unknown[] = [];
  for (const part of [parsed].flat()) {
    const { type, text, text_summary: summary } = fieldsOf(part);
    const words = typeof part === 'string' ? part : (text ?? summary);
    if (typeof words === 'string') texts.push(words);
    else if (type !== undefined) others.push(part);
    else if (part !== null) texts.push(asJson(part) ?? '(nested too deeply to show)');
  }
  return { text: texts.join('\n'), others };
}

/** Such as `image/png`. The data itself is left in the store. */
export function describePart(part: unknown): string {
  const { type, image_url: image } = fieldsOf(part);
  const url = textOf(image) ?? textOf(fieldsOf(image).url);
  if (url === undefined) return String(type);
  return /^data:([\w.+-]{1,40}\/[\w.+-]{1,40})/.exec(url)?.[1] ?? 'image';
}
