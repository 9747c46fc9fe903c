import type { Database } from '@onceover/sqlite';
import { RecorderError } from '../recorder-error.js';
import { firstIdAt, type Message, type Trace, type TraceRow } from './trace.js';

export interface TraceFilter {
  /** `errors`, a class such as `5xx`, or one status. */
  status?: string;
  method?: string;
  /** Text in the path or query. */
  path?: string;
  /** Text in the path, a header or a body. */
  text?: string;
  upstream?: string;
  drifted?: boolean;
  replayed?: boolean;
  /** Milliseconds since 1970. */
  since?: number;
  until?: number;
  /** Only traces older than the one with this id. */
  before?: string;
}

export interface TracePage {
  total: number;
  /** False if counting stopped at `total`. */
  totalIsExact: boolean;
  traces: TraceRow[];
  /** The `before` of the next page. */
  next?: string;
}

const MOST_COUNTED = 10_000;
const ROW = `traces.id, at, upstream, method, path, status, latency_ms AS latencyMs, outcome, drifted,
  chaos_rule AS chaosRule, replayed_from AS replayedFrom`;
const WHOLE = `SELECT ${ROW}, rest, request_text, response_text FROM traces JOIN details ON details.id = detail`;

type Stored = Omit<TraceRow, 'at' | 'drifted'> & { at: number; drifted: number };
type StoredWhole = Stored & { rest: string; request_text: string; response_text: string };

const toRow = (row: Stored): TraceRow => ({ ...row, at: new Date(row.at).toISOString(), drifted: row.drifted === 1 });

function toTrace({ rest, request_text, response_text, ...row }: StoredWhole): Trace {
  const trace: Trace = { ...toRow(row), ...JSON.parse(rest) };
  trace.request.body.text = request_text;
  trace.response.body.text = response_text;
  return trace;
}

const textless = ({ headers, body: { size, encoding, cut, omitted } }: Message): object => ({
  headers,
  body: { size, encoding, cut, omitted },
});

function statusRange(status: string): [number, number] {
  if (status === 'errors') return [400, 999];
  if (/^(?:0|\d{3}|\dxx)$/.test(status))
    return [Number(status.replace('xx', '00')), Number(status.replace('xx', '99'))];
  throw new RecorderError(
    'bad_input',
    `status: "${status}" is not errors, a class such as 5xx, or a status such as 404.`,
  );
}

const containing = (text: string): string => `%${text.replace(/[\\%_]/g, '\\$&')}%`;

/** Conditions that repeat a partial index's own are there so that SQLite uses it. */
function whereOf(filter: TraceFilter): { where: string; values: unknown[] } {
  const conditions: string[] = [];
  const values: unknown[] = [];
  const add = (condition: string, ...given: unknown[]): void =>
    void (conditions.push(condition), values.push(...given));
  const like = (column: string): string => `${column} LIKE ? ESCAPE '\\'`;
  if (filter.status) {
    const [least, most] = statusRange(filter.status.toLowerCase());
    add('status BETWEEN ? AND ?', least, most);
    if (most < 200 || least > 299) add('status NOT BETWEEN 200 AND 299');
  }
  const method = filter.method?.toUpperCase();
  if (method) add(method === 'GET' ? 'method = ?' : "method = ? AND method <> 'GET'", method);
  if (filter.path) add(like('path'), containing(filter.path));
  if (filter.upstream) add('upstream = ?', filter.upstream);
  if (filter.drifted) add('drifted = 1');
  if (filter.replayed) add('replayed_from IS NOT NULL');
  if (filter.since !== undefined) add('traces.id >= ?', firstIdAt(filter.since));
  if (filter.until !== undefined) add('traces.id < ?', firstIdAt(filter.until + 1));
  if (filter.before) add('traces.id < ?', filter.before);
  if (filter.text) {
    const inDetail = ['rest', 'request_text', 'response_text'].map(like).join(' OR ');
    const condition = `(${like('path')} OR EXISTS (SELECT 1 FROM details AS d WHERE d.id = detail AND (${inDetail})))`;
    add(condition, ...Array(4).fill(containing(filter.text)));
  }
  return { where: conditions.length > 0 ? `WHERE ${conditions.join(' AND ')}` : '', values };
}

export class Traces {
  readonly #database: Database;
  readonly #insertDetail;
  readonly #insertRow;
  readonly #addToTally;

  constructor(database: Database) {
    this.#database = database;
    this.#insertDetail = database.prepare('INSERT INTO details VALUES (NULL, ?, ?, ?)');
    this.#insertRow = database.prepare('INSERT INTO traces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
    this.#addToTally = database.prepare('UPDATE tally SET traces = traces + ?');
  }

  /** Call it in a transaction. The traces must already be masked. */
  add(traces: Iterable<Trace>): void {
    let added = 0;
    for (const trace of traces) added += this.#insert(trace);
    this.#addToTally.run(added);
  }

  #insert(trace: Trace): number {
    const { id, at, upstream, method, path, status, latencyMs, outcome, request, response, findings, error } = trace;
    const rest = JSON.stringify({ request: textless(request), response: textless(response), findings, error });
    const { lastInsertRowid } = this.#insertDetail.run(rest, request.body.text, response.body.text);
    const marks = [Number(trace.drifted), trace.chaosRule, trace.replayedFrom, lastInsertRowid];
    return this.#insertRow.run(id, Date.parse(at), upstream, method, path, status, latencyMs, outcome, ...marks)
      .changes;
  }

  get(id: string): Trace {
    const stored = this.#database.prepare<[string], StoredWhole>(`${WHOLE} WHERE traces.id = ?`).get(id);
    if (stored) return toTrace(stored);
    throw new RecorderError('not_found', `There is no trace "${id}". "onceover traces list" shows their ids.`);
  }

  count(filter: TraceFilter = {}): number {
    const { where, values } = whereOf(filter);
    return this.#database
      .prepare(where ? `SELECT count(*) FROM traces ${where}` : 'SELECT traces FROM tally')
      .pluck()
      .get(...values) as number;
  }

  /** Newest first. */
  list(filter: TraceFilter = {}, limit = 25): TracePage {
    const page = whereOf(filter);
    const rows = this.#database
      .prepare<unknown[], Stored>(`SELECT ${ROW} FROM traces ${page.where} ORDER BY id DESC LIMIT ?`)
      .all(...page.values, limit + 1);
    const traces = rows.slice(0, limit).map(toRow);
    if (rows.length <= limit && !filter.before) return { total: rows.length, totalIsExact: true, traces };
    const { where, values } = whereOf({ ...filter, before: undefined });
    const counting = `SELECT count(*) FROM (SELECT 1 FROM traces ${where} LIMIT ${MOST_COUNTED})`;
    const total = where
      ? (this.#database
          .prepare(counting)
          .pluck()
          .get(...values) as number)
      : this.count();
    const next = rows.length > limit ? traces.at(-1)!.id : undefined;
    return { total, totalIsExact: !where || total < MOST_COUNTED, traces, next };
  }

  /** Oldest first. Nothing can be written through this store until the loop ends. */
  *each(filter: TraceFilter = {}): Generator<Trace> {
    const { where, values } = whereOf(filter);
    const query = this.#database.prepare<unknown[], StoredWhole>(`${WHOLE} ${where} ORDER BY traces.id`);
    for (const stored of query.iterate(...values)) yield toTrace(stored);
  }

  markAccepted(ids: string[]): void {
    this.#database
      .prepare('UPDATE traces SET drifted = 0 WHERE id IN (SELECT value FROM json_each(?))')
      .run(JSON.stringify(ids));
  }

  remove(id: string): void {
    this.#removeSelected('id = ?', id);
  }

  removeOldest(count: number): number {
    return this.#removeSelected('id IN (SELECT id FROM traces ORDER BY id LIMIT ?)', count);
  }

  #removeSelected(condition: string, value: unknown): number {
    this.#database.prepare(`DELETE FROM details WHERE id IN (SELECT detail FROM traces WHERE ${condition})`).run(value);
    return this.#database.prepare(`DELETE FROM traces WHERE ${condition}`).run(value).changes;
  }
}
