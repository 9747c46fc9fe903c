import { readFile, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseJson } from '@onceover/contract';

export const MAX_JSON_BYTES = 64 * 2 ** 20;
const WRITING_MS = 1000;
const RETRY_MS = 5;

export const hasJsonName = (path: string): boolean => /\.(json|jsonl|ndjson)$/i.test(path);

/** `document` is undefined if the text is not JSON. A file that may be half written is read again, for a second. */
export async function readJsonFile(path: string): Promise<{ text: string; document: unknown }> {
  const deadline = performance.now() + WRITING_MS;
  for (;;) {
    const text = (await readFile(path, 'utf8')).replace(/^\uFEFF/, '');
    const document = parseFile(path, text);
    const isFinal =
      document !== undefined || performance.now() > deadline || Date.now() - (await stat(path)).mtimeMs > WRITING_MS;
    if (isFinal) return { text, document };
    await sleep(RETRY_MS);
  }
}

/** One line is both a document and JSON lines. The name decides, so that a second line does not change the tables. */
function parseFile(path: string, text: string): unknown {
  if (/\.(jsonl|ndjson)$/i.test(path)) return parseLines(text);
  const prefersLines = !hasJsonName(path) && text.endsWith('\n');
  return prefersLines ? (parseLines(text) ?? parseJson(text)) : (parseJson(text) ?? parseLines(text));
}

function parseLines(text: string): unknown[] | undefined {
  const records: unknown[] = [];
  for (const line of text.split('\n')) {
    if (line.trim() === '') continue;
    const record = parseJson(line);
    if (record === undefined) return undefined;
    records.push(record);
  }
  return records.length > 0 ? records : undefined;
}
