/** The wrappers that Hermes puts around text, and how to take them off. */

const SUMMARY_OPENINGS = ['[CONTEXT COMPACTION — REFERENCE ONLY]', '[CONTEXT SUMMARY]:'];
const SUMMARY_END = '--- END OF CONTEXT SUMMARY';
const PRIOR_OPENING = '[PRIOR CONTEXT';
const PRIOR_END = '[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]';
const STEER_OPENING = '[OUT-OF-BAND USER MESSAGE';
const STEER_END = '[/OUT-OF-BAND USER MESSAGE]';

function afterLine(text: string, index: number): string {
  const end = text.indexOf('\n', index);
  return end < 0 ? '' : text.slice(end + 1);
}

/** The real message in a summary row: empty if it carries none, and undefined if the row is no summary. */
export function carriedMessage(stored: string): string | undefined {
  const text = stored.trimStart();
  if (text.startsWith(PRIOR_OPENING) && text.includes(PRIOR_END))
    return afterLine(text.slice(0, text.indexOf(PRIOR_END)), 0).trim();
  if (!SUMMARY_OPENINGS.some((opening) => text.startsWith(opening))) return undefined;
  const end = text.indexOf(`\n${SUMMARY_END}`);
  return end < 0 ? '' : afterLine(text, end + 1).trim();
}

/** Takes the person's mid-turn messages off the end of a row. */
export function splitSteers(text: string): { rest: string; steers: string[] } {
  const steers: string[] = [];
  let rest = text;
  while (rest.trimEnd().endsWith(STEER_END)) {
    const start = rest.lastIndexOf(`\n${STEER_OPENING}`) + 1;
    if (!rest.startsWith(STEER_OPENING, start)) break;
    steers.unshift(afterLine(rest.slice(0, rest.lastIndexOf(STEER_END)), start).trim());
    rest = rest.slice(0, start).trimEnd();
  }
  return { rest, steers };
}

/** What an MCP, web or browser tool said, without the warning that Hermes adds for the model. */
export function unwrapUntrusted(text: string): string {
  const closing = '</untrusted_tool_result>';
  const trimmed = text.trim();
  if (!trimmed.startsWith('<untrusted_tool_result') || !trimmed.endsWith(closing)) return text;
  const inner = afterLine(trimmed.slice(0, -closing.length), 0);
  const warningEnd = inner.indexOf('\n\n');
  return (warningEnd < 0 ? inner : inner.slice(warningEnd)).trim();
}
