import { fieldsOf, parseJson, textOf, type Fields } from '../json.js';
import type { Mask, Row, ToolCall } from '../rows/row.js';
import { cutMiddle, oneLine } from './excerpt.js';
import { readResult } from './result.js';

export type Action = 'command' | 'read' | 'edit' | 'other';

export interface Excerpt {
  /** The row that serves the whole text. */
  row: number;
  at: number;
  text: string;
  /** The length of the whole text. */
  chars: number;
  isCut: boolean;
}

/** A tool call with its result. Either may be missing. */
export interface Step {
  session: string;
  tool: string;
  callId?: string;
  action: Action;
  /** Such as "Ran npm test". */
  label: string;
  status: 'ok' | 'failed' | 'unanswered';
  exitCode?: number;
  /** A command's text, or a script's. */
  command?: string;
  /** The files that it read or wrote. */
  paths: string[];
  call?: Excerpt;
  result?: Excerpt;
}

const LABEL_CHARS = 120;
const TOOLS = new Map<string, { action: Action; verb: string; subject: string }>([
  ['terminal', { action: 'command', verb: 'Ran', subject: 'command' }],
  ['execute_code', { action: 'command', verb: 'Ran', subject: 'code' }],
  ['read_file', { action: 'read', verb: 'Read', subject: 'path' }],
  ['search_files', { action: 'read', verb: 'Searched for', subject: 'pattern' }],
  ['write_file', { action: 'edit', verb: 'Wrote', subject: 'path' }],
  ['patch', { action: 'edit', verb: 'Wrote', subject: 'path' }],
]);

const excerpt = (row: Row, text: string, maxChars: number): Excerpt => ({
  row: row.id,
  at: row.at,
  text: cutMiddle(text, maxChars),
  chars: text.length,
  isCut: text.length > maxChars,
});

function namedPaths({ path, patch }: Fields): string[] {
  const headers = (textOf(patch) ?? '').matchAll(/^\*\*\* ?(?:Add|Update|Delete|Move) File: ?(.+)$/gm);
  const patched = [...headers].flatMap(([, names]) => names!.split(' -> ').map((name) => name.trim()));
  return patched.length > 0 ? patched : [textOf(path) ?? []].flat();
}

export interface Pair {
  asked?: { row: Row; call: ToolCall };
  answer?: Row;
}

export function stepOf({ asked, answer }: Pair, maxChars: number, maskLabel: Mask = String): Step {
  const tool = asked?.call.name ?? answer?.toolName ?? 'unknown';
  const known = TOOLS.get(tool);
  const given = fieldsOf(parseJson(asked?.call.arguments));
  const result = answer && readResult(tool, answer.content);
  const named = namedPaths(given);
  const paths = known?.action === 'edit' && result?.paths.length ? result.paths : named;
  const subject = known && (textOf(given[known.subject]) ?? paths.join(', '));
  return {
    session: (asked?.row ?? answer)!.session,
    tool,
    callId: asked?.call.id ?? answer?.toolCallId,
    action: known?.action ?? 'other',
    label: oneLine(subject ? `${known.verb} ${maskLabel(subject)}` : `Called ${tool}`, LABEL_CHARS),
    status: result ? (result.failed ? 'failed' : 'ok') : 'unanswered',
    exitCode: result?.exitCode,
    command: known?.action === 'command' && subject ? cutMiddle(subject, maxChars) : undefined,
    paths,
    call: asked && excerpt(asked.row, asked.call.arguments, maxChars),
    result: result && excerpt(answer, result.text, maxChars),
  };
}
