export const MASK = /\[secret:[\da-f]{8}\]/;
/** Follows a mask that stands for a JSON number, where `markNumbers` is on. */
export const NUMBER_MARK = ' as number';
const AROUND_MASKS = new RegExp(`(${MASK.source})`);

/** Applies `change` to the stretches between masks, and leaves the masks as they are. */
export function outsideMasks(text: string, change: (stretch: string) => string): string {
  if (!text.includes('[secret:')) return change(text);
  return text
    .split(AROUND_MASKS)
    .map((part, index) => (index % 2 === 1 || part === '' ? part : change(part)))
    .join('');
}
