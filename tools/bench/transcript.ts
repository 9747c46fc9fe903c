import { deepStrictEqual } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TranscriptReader } from '@onceover/transcript';
import Sqlite from 'better-sqlite3';
import { calls, HermesStore, type Schema } from '../../libs/transcript/test/hermes-store.js';
import { race } from './measure.js';

/** Usage: transcript.ts [MESSAGES]. Every tenth message belongs to one long conversation. */
const MESSAGES = Number(process.argv[2] ?? 1_000_000);
const SCHEMAS: Schema[] = ['31', '31, no display indexes', '26', '22'];
const PAGE = 50;
const WORDS = 'The retry path was checked against the saved rows. '.repeat(4);
/** Each thousandth message of the long conversation starts a compaction, which copies this many. */
const COPIED = 20;

function fill(store: HermesStore): void {
  store.session('long');
  for (let n = 0; n <= MESSAGES / 1000; n++) store.session(`short ${n}`);
  for (let id = 1; id <= MESSAGES; id++) {
    const isLong = id % 10 === 0;
    const original = isLong && id > 10_000 && (id / 10) % 1000 < COPIED ? id - COPIED * 10 : id;
    const beat = Math.floor(original / 10);
    const role = ['user', 'assistant', 'tool', 'assistant'][beat % 4]!;
    const isActive = !isLong || id > MESSAGES - 10_000;
    const text = `${original} ${WORDS}`;
    store.say(
      isLong ? 'long' : `short ${Math.floor(id / 1000)}`,
      role,
      role === 'tool' ? JSON.stringify({ output: text, exit_code: 0 }) : text,
      {
        id,
        timestamp: original,
        display_order: original,
        active: Number(isActive),
        compacted: Number(!isActive),
        tool_calls: beat % 4 === 1 ? calls([`call_${beat}`, 'terminal', { command: 'npm test' }]) : null,
        tool_call_id: role === 'tool' ? `call_${beat - 1}` : null,
      },
    );
  }
}

/** Loads the conversation and groups it, and does nothing else: no decoding, and no turns. */
function baseline(path: string): number[] {
  const database = new Sqlite(path, { readonly: true });
  const sql = "SELECT * FROM messages WHERE session_id = 'long' AND (active = 1 OR compacted = 1) ORDER BY id";
  const groups = new Map<unknown, { id: number; active: number }>();
  for (const row of database.prepare<[], { id: number; active: number; [column: string]: unknown }>(sql).all()) {
    const key = row.display_order ?? [row.role, row.content, row.timestamp, row.tool_call_id, row.tool_calls].join();
    if (row.active || !groups.get(key)?.active) groups.set(key, row);
  }
  database.close();
  return [...groups.values()].slice(-PAGE).map(({ id }) => id);
}

async function median(rounds: number, run: () => unknown): Promise<number> {
  const microseconds = async (): Promise<number> => {
    const began = performance.now();
    await run();
    return (performance.now() - began) * 1000;
  };
  return (await race(rounds, { microseconds })).microseconds / 1000;
}

/** How far reading the newest page raises the peak memory of a fresh process, in MB. */
function pageMemory(home: string): number {
  const script = `const { TranscriptReader } = await import('@onceover/transcript');
    const before = process.memoryUsage.rss();
    await new TranscriptReader({ home: process.argv[1] }).page('long');
    console.log((process.memoryUsage.rss() - before) / 1e6);`;
  const child = spawnSync(process.execPath, [...process.execArgv, '--input-type=module', '-e', script, home]);
  return Number(parseFloat(String(child.stdout)).toFixed(1));
}

async function measure(schema: Schema, home: string): Promise<Record<string, number>> {
  const store = new HermesStore(home, schema, 'OFF');
  store.database.transaction(fill)(store);
  store.database.pragma('journal_mode = WAL');
  // Hermes keeps its connection open.
  store.session('live');

  // A new reader has no page to give from memory.
  const fresh = (): TranscriptReader => new TranscriptReader({ home });
  const newest = await fresh().page('long', { limit: PAGE });
  deepStrictEqual(
    newest.rows.map(({ id }) => id),
    baseline(store.path),
  );
  const poll = (reader: TranscriptReader): Promise<unknown> => reader.page('long', { since: newest.last });
  const figures = {
    baseline: await median(3, () => baseline(store.path)),
    'newest page': await median(21, () => fresh().page('long', { limit: PAGE })),
    'older page': await median(5, () => fresh().page('long', { before: newest.first })),
    'poll after a write': await median(21, () => poll(fresh())),
    'whole read': await median(1, () => fresh().rows('long')),
    search: await median(1, () => fresh().search('nowhere')),
  };
  const follower = fresh();
  const unchanged = await median(201, () => poll(follower));
  const memory = pageMemory(home);
  store.database.close();
  return {
    ...figures,
    'unchanged poll': unchanged,
    times: Math.round(figures.baseline / figures['newest page']),
    'page MB': memory,
  };
}

const results: Record<string, Record<string, number>> = {};
for (const schema of SCHEMAS) {
  const home = mkdtempSync(join(tmpdir(), 'onceover-bench-'));
  try {
    results[`schema ${schema}`] = await measure(schema, home);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
console.log(`${MESSAGES} messages, ${MESSAGES / 10} of them in one conversation. Medians, in ms.`);
console.table(results);
