import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readActivity, type Activity } from './activity.js';
import { StoreUnavailable } from './errors.js';
import { sessionsIn, type Scope } from './history.js';
import { defaultHome, storePath } from './homes.js';
import { readOutput, type Output } from './output.js';
import { MAX_PAGE, readPage, type Page, type PageRequest } from './page.js';
import { maskRows, type Mask, type Row } from './rows/row.js';
import { scanRows } from './scan.js';
import { search, type Hit, type SearchOptions } from './search.js';
import { bind, type Binding, type Clues } from './sessions/bind.js';
import { describeChain, listConversations, type Conversation, type ListOptions } from './sessions/conversation.js';
import { signatureOf } from './store/signature.js';
import { visit, type Visit } from './store/visit.js';
import type { Step } from './turns/step.js';

export interface ReaderOptions {
  /** Hermes's home folder. Default: `HERMES_HOME`, or the platform's. */
  home?: string;
  /** Applied to all text before it is cut. Of the steps in `activity`, only the labels are masked. */
  mask?: Mask;
  /** How long to wait for a busy store when there is no earlier page to give. */
  patienceMs?: number;
}

export interface FollowOptions extends PageRequest {
  signal?: AbortSignal;
  intervalMs?: number;
}

const REMEMBERED_PAGES = 8;
const PATIENCE_WITH_A_PAGE_MS = 50;
/** A commit can become visible some time after its last write, so even an unchanged file is read again this often. */
const TRUST_MS = 2000;

const isBusy = (error: unknown): boolean => error instanceof StoreUnavailable && error.reason === 'busy';

/** Reads one Hermes home. It holds nothing open between calls, so there is nothing to close. */
export class TranscriptReader {
  readonly home: string;
  readonly #path: string;
  readonly #mask?: Mask;
  readonly #visit: Visit;
  readonly #pages = new Map<string, { page: Page; signature?: string; readAt: number }>();

  constructor({ home = defaultHome(), mask, patienceMs = 3000 }: ReaderOptions = {}) {
    this.home = resolve(home);
    this.#path = storePath(this.home);
    this.#mask = mask;
    this.#visit = (read) => visit(this.#path, patienceMs, read);
  }

  list(options: ListOptions = {}): Promise<{ conversations: Conversation[]; hasMore: boolean }> {
    return this.#visit((snapshot) => listConversations(snapshot, options, this.#mask));
  }

  describe(session: string): Promise<Conversation> {
    return this.#visit((snapshot) => describeChain(snapshot, sessionsIn(snapshot, session, {}), this.#mask));
  }

  bind(clues: Clues): Promise<Binding> {
    return bind(this.home, this.#visit, clues);
  }

  search(text: string, options: SearchOptions = {}): Promise<{ hits: Hit[]; hasMore: boolean }> {
    return search(this.#visit, text, options, this.#mask);
  }

  /** The whole text of a row. It is read afresh each time, since a row id does not name fixed content. */
  output(session: string, row: number): Promise<Output> {
    return this.#visit((snapshot) => readOutput(snapshot, session, row, this.#mask));
  }

  activity<Kept>(session: string, keep: (step: Step) => Kept): Promise<Activity<Kept>> {
    return readActivity(this.#visit, session, keep, this.#mask);
  }

  /** The whole display projection, before `display_kind`. */
  async rows(session: string, scope: Scope = {}): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const batch of scanRows(this.#visit, session, scope)) rows.push(...batch);
    return maskRows(rows, this.#mask);
  }

  async page(session: string, request: PageRequest = {}): Promise<Page> {
    const { before, since, from, limit, maxChars, alone } = request;
    const key = JSON.stringify([session, before, since, from, limit, String(maxChars), alone]);
    const known = this.#pages.get(key);
    const signature = this.#settledSignature();
    if (signature && known?.signature === signature && performance.now() - known.readAt < TRUST_MS) return known.page;

    const visitStore: Visit = known ? (read) => visit(this.#path, PATIENCE_WITH_A_PAGE_MS, read) : this.#visit;
    try {
      const page = await visitStore((snapshot) => readPage(snapshot, session, request, this.#mask));
      this.#pages.delete(key);
      this.#pages.set(key, { page, signature, readAt: performance.now() });
      if (this.#pages.size > REMEMBERED_PAGES) this.#pages.delete(this.#pages.keys().next().value!);
      return page;
    } catch (error) {
      if (known && isBusy(error)) return { ...known.page, stale: true };
      throw error;
    }
  }

  /** The page asked for, then one for each change: new rows, a reset, or the store turning busy or free. */
  async *follow(session: string, { signal, intervalMs = 250, ...request }: FollowOptions = {}): AsyncGenerator<Page> {
    let page = await this.page(session, request);
    yield page;
    while (!signal?.aborted) {
      const { last, stale } = page;
      const { alone, maxChars } = request;
      const waiting = { ...page, rows: [], turns: [], first: last, hasMore: false, reset: false, stale: true };
      page = await this.page(session, { alone, maxChars, since: last, limit: MAX_PAGE }).catch((error: unknown) => {
        if (isBusy(error)) return waiting;
        throw error;
      });
      if (page.rows.length > 0 || page.reset || page.stale !== stale) yield page;
      if (!page.hasMore || page.reset) await sleep(intervalMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Undefined if the file cannot be trusted to be unchanged. The visit that follows reports any problem with it. */
  #settledSignature(): string | undefined {
    try {
      return signatureOf(this.#path).settled;
    } catch {
      return undefined;
    }
  }
}
