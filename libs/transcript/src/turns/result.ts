import { fieldsOf, listOf, parseJson, textOf } from '../json.js';
import { splitSteers, unwrapUntrusted } from '../rows/markers.js';

export interface ToolResult {
  text: string;
  failed: boolean;
  exitCode?: number;
  /** The files that the tool says it changed. */
  paths: string[];
}

/** The field that holds what a person would want to see. */
const SHOWN_FIELD = new Map([
  ['terminal', 'output'],
  ['execute_code', 'output'],
  ['read_file', 'content'],
  ['patch', 'diff'],
]);

export function readResult(tool: string | undefined, content: string): ToolResult {
  const whole = unwrapUntrusted(splitSteers(content).rest);
  // Hermes can add a hint after the JSON, which is always on one line.
  const firstLine = whole.split('\n', 1)[0]!;
  const parsed = parseJson(whole.startsWith('{') ? whole : undefined);
  const fields = fieldsOf(parsed ?? parseJson(firstLine.startsWith('{') ? firstLine : undefined));
  const hint = parsed === undefined ? whole.slice(firstLine.length).trim() : '';

  const exitCode = typeof fields.exit_code === 'number' ? fields.exit_code : undefined;
  const error = textOf(fields.error);
  const shown = fields[SHOWN_FIELD.get(tool ?? '') ?? ''];
  const isUnwrapped = typeof shown === 'string' || (error !== undefined && Object.keys(fields).length === 1);
  const resolved = textOf(fields.resolved_path);
  const changed = ['files_modified', 'files_created', 'files_deleted'].flatMap((name) => listOf(fields[name]));
  return {
    text: isUnwrapped ? [shown, error, hint].filter(Boolean).join('\n') : whole,
    failed: Boolean(exitCode) || Boolean(fields.error) || fields.success === false,
    exitCode,
    paths: resolved ? [resolved] : changed.flatMap((path) => textOf(path) ?? []),
  };
}
