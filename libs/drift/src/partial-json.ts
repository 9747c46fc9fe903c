/** The key that marks an object whose end was not seen, so that nothing is thought to be missing from it. */
export const CUT = '\0cut';

/** Turns the start of a JSON text into a whole one, by dropping what follows its last comma. */
export function closeJson(start: string): string {
  interface Open {
    closer: string;
    parent?: Open;
  }
  const closeObject = `,${JSON.stringify(CUT)}:0}`;
  let open: Open | undefined;
  let openAtComma: Open | undefined;
  let comma = 0;
  let inString = false;
  for (let index = 0; index < start.length; index++) {
    const character = start[index];
    if (inString) {
      if (character === '\\') index++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '{') open = { closer: closeObject, parent: open };
    else if (character === '[') open = { closer: ']', parent: open };
    else if (character === '}' || character === ']') open = open?.parent;
    else if (character === ',') {
      comma = index;
      openAtComma = open;
    }
  }
  let whole = start.slice(0, comma);
  for (; openAtComma; openAtComma = openAtComma.parent) whole += openAtComma.closer;
  return whole;
}
