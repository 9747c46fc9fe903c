import { loadRows, type Mask } from '../rows/row.js';
import type { Snapshot } from '../store/snapshot.js';
import { entriesOf } from '../turns/entries.js';
import { oneLine } from '../turns/excerpt.js';
import * as lineage from './lineage.js';
import type { Relation, StoredSession } from './lineage.js';

/** A session with its continuations. */
export interface Conversation {
  /** The newest session: where resuming leads. */
  id: string;
  /** From the root to the newest. */
  sessions: string[];
  /** Hermes's title, or else the start of the first prompt. */
  title: string;
  source: string | null;
  model: string | null;
  cwd: string | null;
  startedAt: number;
  /** Null does not prove that it is live. */
  endedAt: number | null;
  endReason: string | null;
  /** How its root came from `parent`. */
  relation: Relation;
  parent: string | null;
  /** Branches, resets and subagents. */
  children: { id: string; relation: Relation }[];
}

export interface ListOptions {
  limit?: number;
  offset?: number;
  /** Also subagents, and archived and hidden conversations. */
  all?: boolean;
}

const TITLE_CHARS = 80;
const OPENING_ROWS = 8;

function firstPrompt(snapshot: Snapshot, session: string): string {
  const ids = snapshot.values<number>(
    'SELECT id FROM messages WHERE session_id = ? ORDER BY id LIMIT ?',
    session,
    OPENING_ROWS,
  );
  const entries = loadRows(snapshot, ids).flatMap(entriesOf);
  return entries.find(({ kind }) => kind === 'prompt')?.text ?? '';
}

const relationOfRoot = (snapshot: Snapshot, [root]: StoredSession[]): Relation =>
  lineage.relationOf(root!, lineage.findSession(snapshot, root!.parent_session_id));

export function describeChain(snapshot: Snapshot, chain: StoredSession[], mask: Mask = String): Conversation {
  const [root, tip] = [chain[0]!, chain.at(-1)!];
  const sessions = lineage.idsOf(chain);
  const title = chain.findLast((session) => session.title)?.title ?? firstPrompt(snapshot, root.id);
  return {
    id: tip.id,
    sessions,
    title: oneLine(mask(title), TITLE_CHARS),
    source: tip.source,
    model: tip.model,
    cwd: chain.findLast((session) => session.cwd)?.cwd ?? null,
    startedAt: Math.round(Number(root.started_at) * 1000) || 0,
    endedAt: tip.ended_at === null ? null : Math.round(tip.ended_at * 1000),
    endReason: tip.end_reason,
    relation: relationOfRoot(snapshot, chain),
    parent: root.parent_session_id,
    children: chain
      .flatMap((session) => lineage.childrenOf(snapshot, session).reverse())
      .filter(({ id }) => !sessions.includes(id))
      .map(({ id, relation }) => ({ id, relation })),
  };
}

/** Newest first. A chain is listed once, under its newest member. */
export function listConversations(
  snapshot: Snapshot,
  { limit = 20, offset = 0, all = false }: ListOptions,
  mask?: Mask,
): { conversations: Conversation[]; hasMore: boolean } {
  const conversations: Conversation[] = [];
  let toSkip = offset;
  for (const session of snapshot.each<StoredSession>(lineage.sessionsWhere(snapshot, '1'))) {
    if (lineage.continuationOf(snapshot, session)) continue;
    const chain = lineage.chainOf(snapshot, session);
    if (!all && (session.archived || session.hidden || relationOfRoot(snapshot, chain) === 'subagent')) continue;
    if (toSkip-- > 0) continue;
    if (conversations.length === limit) return { conversations, hasMore: true };
    conversations.push(describeChain(snapshot, chain, mask));
  }
  return { conversations, hasMore: false };
}
