import { TranscriptError } from './errors.js';
import { cursorAt, historyOf, readCursor, sessionsIn, START, type Scope } from './history.js';
import { LAST, Memo, type Group, type Source, type Span } from './projection/group.js';
import { project } from './projection/project.js';
import { loadRows, maskRows, type Mask, type Row } from './rows/row.js';
import { idsOf } from './sessions/lineage.js';
import type { Snapshot } from './store/snapshot.js';
import { buildTurns, type Turn } from './turns/turns.js';

/** With no cursor, the newest page. */
export interface PageRequest extends Scope {
  /** The groups just older than this cursor. */
  before?: string;
  /** The groups just newer than this cursor. */
  since?: string;
  /** This cursor's group and those after it: reads again rows that may have been edited. */
  from?: string;
  limit?: number;
  maxChars?: number;
}

export interface Page {
  /** The newest session of the conversation. */
  session: string;
  history: string;
  rows: Row[];
  turns: Turn[];
  /** The cursors of the first and last group. An empty page keeps the cursor that it was asked with. */
  first: string;
  last: string;
  /** Whether there is more in the direction read: newer for `since` and `from`, otherwise older. */
  hasMore: boolean;
  /** The cursor belongs to another history, so this is the newest page. Drop what was read before. */
  reset: boolean;
  /** The store was busy, so this is the last good answer. */
  stale: boolean;
}

const USUAL_PAGE = 50;
export const MAX_PAGE = 2000;
/** How far back the call of a page's first result is looked for. */
const LOOK_BACK = 32;

function cursorOf({ before, since, from, limit = USUAL_PAGE }: PageRequest): string | undefined {
  const given = [before, since, from].filter((cursor) => cursor !== undefined);
  if (given.length > 1) throw new TranscriptError('bad_input', 'Give only one of before, since and from.');
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE)
    throw new TranscriptError('bad_input', `A page holds 1 to ${MAX_PAGE} messages. Ask for more pages instead.`);
  return given[0];
}

/** Undefined if the cursor's own group is gone, as when compaction carries it forward. */
function groupsAt(source: Source, request: PageRequest, position: number, limit: number): Group[] | undefined {
  const isOlder = request.before !== undefined;
  const span: Span = isOlder
    ? { after: START, before: position + 1, end: 'newest', limit: limit + 1 }
    : { after: position - 1, before: LAST, end: 'oldest', limit: limit + 1 };
  const groups = project(source, span);
  if (position !== START && !groups.some((group) => group.position === position)) return undefined;
  return request.from === undefined ? groups.filter((group) => group.position !== position) : groups;
}

export function readPage(snapshot: Snapshot, session: string, request: PageRequest, mask?: Mask): Page {
  const { limit = USUAL_PAGE, maxChars } = request;
  const given = cursorOf(request);
  const cursor = given === undefined ? undefined : readCursor(given);
  const chain = sessionsIn(snapshot, session, request);
  const history = historyOf(snapshot, chain);
  const source = { snapshot, sessions: idsOf(chain), memo: new Memo() };
  const olderThan = (before: number, count: number): Group[] =>
    project(source, { after: START, before, end: 'newest', limit: count });

  const isCurrent = cursor && (cursor.history ?? history) === history;
  const asked = isCurrent ? groupsAt(source, request, cursor.position, limit + 1) : undefined;
  const isForward = asked && request.before === undefined;
  // Reading back, the groups that are looked at for calls come with the page.
  const found = asked ?? olderThan(LAST, limit + LOOK_BACK);
  const groups = isForward ? found.slice(0, limit) : found.slice(-limit);
  const load = (wanted: Group[]): Row[] =>
    loadRows(
      snapshot,
      wanted.map(({ id }) => id),
    );
  const own = load(groups);
  const startsMidStep = own[0]?.role === 'tool';
  const lead = startsMidStep ? load(asked ? olderThan(groups[0]!.position, LOOK_BACK) : found.slice(0, -limit)) : [];
  const masked = maskRows([...lead, ...own], mask);
  const rows = masked.slice(lead.length);

  const edge = (group: Group | undefined): string =>
    cursorAt(history, group?.position ?? (asked ? cursor!.position : START));
  return {
    session: chain.at(-1)!.id,
    history,
    rows,
    turns: buildTurns(rows, { maxChars, earlier: masked.slice(0, lead.length) }),
    first: edge(groups[0]),
    last: edge(groups.at(-1)),
    hasMore: found.length > limit,
    reset: cursor !== undefined && !asked,
    stale: false,
  };
}
