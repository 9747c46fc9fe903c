/** A slice that leaves no half of a surrogate pair at either end. */
export const sliceWhole = (text: string, start: number, end?: number): string =>
  text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');

export function oneLine(text: string, maxChars: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > maxChars ? `${sliceWhole(line, 0, maxChars - 1)}…` : line;
}

/** Keeps both ends, since a command's verdict is usually on its last lines. */
export function cutMiddle(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = Math.ceil(maxChars / 2);
  return `${sliceWhole(text, 0, half)}\n…\n${sliceWhole(text, -half)}`;
}
