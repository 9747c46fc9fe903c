import { fieldsOf, listOf, parseJson, textOf } from '../json.js';
import type { Snapshot } from '../store/snapshot.js';
import { decodeContent, describePart } from './content.js';

export interface ToolCall {
  id?: string;
  name: string;
  /** JSON text as the model wrote it, which may be malformed. */
  arguments: string;
}

/** One message, decoded. */
export interface Row {
  id: number;
  session: string;
  role: string;
  /** Milliseconds since the epoch. Rows are never ordered by it. */
  at: number;
  content: string;
  /** No longer in the model's context. */
  compacted: boolean;
  attachments?: string[];
  reasoning?: string;
  toolCalls?: ToolCall[];
  toolCallId?: string;
  toolName?: string;
  displayKind?: string;
  /** Marked by Hermes as a compaction summary. Older stores show this only in the text. */
  isSummary?: boolean;
}

export type Mask = (text: string) => string;

type Text = string | null;
export interface StoredRow {
  id: number;
  session_id: string;
  role: string;
  timestamp: number | null;
  content: Text;
  active: number | null;
  tool_calls: Text;
  tool_call_id: Text;
  tool_name: Text;
  display_kind: Text;
  reasoning: Text;
  reasoning_content: Text;
  codex_message_items: Text;
  _compressed_summary: number | null;
}

const PLAIN_COLUMNS = [
  ...['id', 'session_id', 'role', 'timestamp', 'active', 'tool_calls', 'tool_call_id', 'tool_name', 'display_kind'],
  ...['reasoning', 'reasoning_content', 'codex_message_items', '_compressed_summary'],
];

/** The select list of a `StoredRow`. better-sqlite3 reads text past a NUL byte; the cast is for content stored as a blob. */
export const storedColumns = (snapshot: Snapshot): string =>
  `${snapshot.select('messages', PLAIN_COLUMNS)}, CAST(content AS TEXT) AS content`;

export function decodeCalls(stored: Text): ToolCall[] {
  const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? {}));
  return listOf(parseJson(stored)).map((item) => {
    const call = fieldsOf(item);
    const { name, arguments: given } = fieldsOf(call.function ?? call);
    // A plugin or MCP call can be stored inside a call of `tool_call`.
    const inner = name === 'tool_call' ? fieldsOf(parseJson(asText(given))) : {};
    const real = textOf(inner.name) ? inner : { name, arguments: given };
    return {
      id: textOf(call.id) ?? textOf(call.call_id),
      name: textOf(real.name) ?? 'unknown',
      arguments: asText(real.arguments),
    };
  });
}

const codexText = (stored: Text): string =>
  listOf(parseJson(stored))
    .flatMap((item) => listOf(fieldsOf(item).content))
    .flatMap((part) => textOf(fieldsOf(part).text) ?? [])
    .join('\n');

export function decodeRow(stored: StoredRow): Row {
  const { text, others } = decodeContent(stored.content);
  const calls = decodeCalls(stored.tool_calls);
  return {
    id: stored.id,
    session: stored.session_id,
    role: String(stored.role),
    at: Math.round(Number(stored.timestamp) * 1000) || 0,
    content: text || codexText(stored.codex_message_items),
    compacted: stored.active === 0,
    attachments: others.length > 0 ? others.map(describePart) : undefined,
    reasoning: textOf(stored.reasoning) ?? textOf(stored.reasoning_content),
    toolCalls: calls.length > 0 ? calls : undefined,
    toolCallId: textOf(stored.tool_call_id),
    toolName: textOf(stored.tool_name),
    displayKind: textOf(stored.display_kind),
    isSummary: stored._compressed_summary ? true : undefined,
  };
}

/** In the order given. A row that has been undone meanwhile is left out. */
export function loadRows(snapshot: Snapshot, ids: number[]): Row[] {
  const sql = `SELECT ${storedColumns(snapshot)} FROM messages
    WHERE id IN (SELECT value FROM json_each(?)) AND ${snapshot.shown}`;
  const found = new Map(snapshot.all<StoredRow>(sql, JSON.stringify(ids)).map((row) => [row.id, decodeRow(row)]));
  return ids.flatMap((id) => found.get(id) ?? []);
}

/** Masks twice over, since a mask may learn from a later row a secret that an earlier one holds. */
export function maskRows(rows: Row[], mask: Mask | undefined): Row[] {
  if (!mask) return rows;
  const maskRow = (row: Row): Row => ({
    ...row,
    content: mask(row.content),
    reasoning: row.reasoning && mask(row.reasoning),
    toolCalls: row.toolCalls?.map((call) => ({ ...call, arguments: mask(call.arguments) })),
  });
  return rows.map(maskRow).map(maskRow);
}
