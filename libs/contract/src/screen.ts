const TROUBLE =
  /\b(fail(ed|ure)?|error|could ?n[o']t|cannot|can't|unable|not (yet )?(saved|sent|confirmed)|un(saved|sent|confirmed)|try again|retrying|offline|pending|went wrong)\b/gi;

/** Words of trouble on a screen that the screen after a clean run does not show. */
export function troubleOn(screen: string, cleanScreen: string): string | undefined {
  const usual = new Set(cleanScreen.toLowerCase().match(TROUBLE));
  return screen.match(TROUBLE)?.find((word) => !usual.has(word.toLowerCase()));
}
