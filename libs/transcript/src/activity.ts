import type { Mask } from './rows/row.js';
import { scanRows } from './scan.js';
import { describeChain, type Conversation } from './sessions/conversation.js';
import { sessionsIn } from './history.js';
import { slots, type Snapshot } from './store/snapshot.js';
import type { Visit } from './store/visit.js';
import { copyDetector } from './turns/copied-steps.js';
import { entriesOf, type Entry } from './turns/entries.js';
import { Pairing } from './turns/pairing.js';
import { stepOf, type Pair, type Step } from './turns/step.js';

export interface Activity<Kept> {
  conversation: Conversation;
  /** Of the conversation and of its subagents, as each was answered. */
  steps: Kept[];
  /** The time of its latest row. */
  lastAt: number;
  lastReply?: Entry & { session: string };
  /** Tool results that a rewind took out of the transcript. What those tools did was not taken back. */
  undoneSteps: number;
}

function countUndone(snapshot: Snapshot, sessions: string[]): number {
  // Compaction also retires rows, but keeps a copy with the same timestamp.
  const time = snapshot.column('messages', 'timestamp', 'id');
  const times = `SELECT ${time} FROM messages WHERE session_id IN ${slots(sessions)} AND role = 'tool'`;
  const sql = `SELECT count(*) FROM (${times} AND NOT ${snapshot.kept} EXCEPT ${times} AND ${snapshot.kept})`;
  return snapshot.values<number>(sql, ...sessions, ...sessions)[0]!;
}

/** Every tool call, uncut. `keep` reduces each to what is needed, so that a long conversation is never held whole. */
export async function readActivity<Kept>(
  visit: Visit,
  session: string,
  keep: (step: Step) => Kept,
  mask: Mask = String,
): Promise<Activity<Kept>> {
  const parts: Activity<Kept>[] = [];
  const queue = new Set([session]);
  for (const id of queue) {
    const part = await visit((snapshot): Activity<Kept> => {
      const conversation = describeChain(snapshot, sessionsIn(snapshot, id, {}), mask);
      return { conversation, steps: [], lastAt: 0, undoneSteps: countUndone(snapshot, conversation.sessions) };
    });
    const [pairing, isCopy] = [new Pairing(), copyDetector()];
    const take = (pairs: Pair[]): void => {
      for (const pair of pairs) if (!isCopy(pair)) part.steps.push(keep(stepOf(pair, Infinity, mask)));
    };
    for await (const rows of scanRows(visit, id, {})) {
      for (const row of rows) {
        // The mask learns here the secrets that a later command may hold with no name beside them.
        mask(row.content);
        take(pairing.add(row).filter(({ answer }) => answer));
        part.lastAt = Math.max(part.lastAt, row.at);
        const reply = entriesOf(row).find(({ kind }) => kind === 'reply');
        if (reply) part.lastReply = { ...reply, session: row.session };
      }
    }
    take(pairing.unanswered);
    parts.push(part);
    for (const child of part.conversation.children) if (child.relation === 'subagent') queue.add(child.id);
  }
  const { lastReply } = parts[0]!;
  return {
    ...parts[0]!,
    lastReply: lastReply && { ...lastReply, text: mask(lastReply.text) },
    steps: parts.flatMap(({ steps }) => steps),
    undoneSteps: parts.reduce((sum, { undoneSteps }) => sum + undoneSteps, 0),
  };
}
