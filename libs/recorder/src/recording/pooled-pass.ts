import type { LookupFunction } from 'node:net';
import { Pool, type buildConnector, type Dispatcher } from 'undici';
import { BodyCopier } from '../proxy/body.js';
import { endToEnd, toPairs, toRaw, type HeaderList } from '../proxy/headers.js';
import { connectOptions } from '../proxy/loopback.js';
import { describeError } from '../proxy/refusal.js';
import { encodeReplyHead, writeHead } from '../proxy/respond.js';
import { breakOff, streamThrough, type Crossing } from '../proxy/stream-through.js';
import type { Passage, PassOptions, Shortcut } from '../proxy/types.js';
import { IDLE_MS, MAX_HEADER_SIZE } from '../proxy/upstream.js';

const LARGEST_BUFFERED_REQUEST = 16 * 1024;
const PLAIN_METHOD = /^(?:GET|DELETE|POST|PUT|PATCH)$/;

const pairsOf = (raw: Buffer[]): HeaderList => toPairs(raw.map((bytes) => bytes.toString('latin1')));

/** One exchange on undici's dispatch, which skips the streams that make Node's own client slow. */
class PooledPassage {
  readonly #requestBody: BodyCopier;
  readonly #replyBody: BodyCopier;
  #head?: { status: number; headers: HeaderList };
  #abort?: () => void;
  #resume!: () => void;
  #ended = false;

  constructor(
    readonly crossing: Crossing,
    readonly options: PassOptions,
    readonly resolve: (passage: Passage) => void,
  ) {
    this.#requestBody = new BodyCopier(LARGEST_BUFFERED_REQUEST);
    this.#replyBody = new BodyCopier(crossing.copyLimit);
    const { response } = crossing;
    response.on('close', () => this.#end(response.writableFinished ? 'complete' : 'client_aborted'));
  }

  start(pool: Pool, hasBody: boolean): void {
    const { request, route } = this.crossing;
    const dispatch = (): void => {
      const body = hasBody ? this.#requestBody.copy().bytes : null;
      const outgoing = { method: request.method!, path: route.path, headers: toRaw(route.headers), body };
      if (!this.#ended) pool.dispatch(outgoing, this as Dispatcher.DispatchHandler);
    };
    if (hasBody) request.on('data', this.#requestBody.add).on('end', dispatch);
    else dispatch();
  }

  onConnect(abort: () => void): void {
    if (this.#ended) abort();
    else this.#abort = abort;
    this.options.onSent?.();
  }

  onHeaders(status: number, raw: Buffer[], resume: () => void, statusText: string): boolean {
    const { response, route } = this.crossing;
    if (status < 200) {
      response.socket?.write(encodeReplyHead({ status, statusText, headers: pairsOf(raw) }));
      return true;
    }
    const headers = route.mapReply(endToEnd(pairsOf(raw)));
    this.#replyBody.limit = this.options.replyLimit?.(headers) ?? this.#replyBody.limit;
    this.options.onReply?.((this.#head = { status, headers }));
    writeHead(response, { status, statusText, headers: headers.concat(this.options.extraHeaders ?? []) });
    this.#resume = resume;
    // Node holds a head back for the first chunk, and an event stream may have none for a long time.
    process.nextTick(() => this.#replyBody.size === 0 && !response.writableEnded && response.flushHeaders());
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#replyBody.add(chunk);
    const { response } = this.crossing;
    if (response.write(chunk)) return true;
    response.once('drain', this.#resume);
    return false;
  }

  onComplete(trailers: unknown): void {
    this.#abort = undefined;
    if (Array.isArray(trailers) && trailers.length > 0) this.crossing.response.addTrailers(pairsOf(trailers));
    this.crossing.response.end();
  }

  onError(error: Error): void {
    if (this.#ended) return;
    this.#abort = undefined;
    if (this.crossing.request.socket.destroyed) return this.#end('client_aborted');
    this.#end('upstream_failed', describeError(error));
    breakOff(this.crossing.response, error, this.options.extraHeaders ?? []);
  }

  #end(outcome: Passage['outcome'], error?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#abort?.();
    const reply = this.#head && { ...this.#head, body: this.#replyBody.copy() };
    this.resolve({ requestBody: this.#requestBody.copy(), reply, outcome, error });
  }
}

/** A quicker way for ordinary requests: HTTP/1.1, with no Expect, and no body or a short one of known length. */
export function pooledPass(target: URL, guard: LookupFunction): { shortcut: Shortcut; close(): Promise<void> } {
  const { lookup, autoSelectFamily, autoSelectFamilyAttemptTimeout } = connectOptions(target, guard);
  const pool = new Pool(target.origin, {
    connect: { lookup, autoSelectFamily, autoSelectFamilyAttemptTimeout } as buildConnector.BuildOptions,
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveTimeout: IDLE_MS,
    maxHeaderSize: MAX_HEADER_SIZE,
  });
  // undici fails a request that gets a 100 it did not ask for, as some servers send for every body. Bodies go the
  // usual way until this server has been seen not to.
  let volunteersContinue: boolean | undefined;
  function probe(crossing: Crossing, options: PassOptions): Promise<Passage> {
    return streamThrough(crossing, undefined, {
      ...options,
      onInterim: (status) => void (status === 100 && (volunteersContinue = true)),
      onReply(head) {
        if (head.status < 400) volunteersContinue ??= false;
        options.onReply?.(head);
      },
    });
  }

  const shortcut: Shortcut = (crossing, options) => {
    const { headers, httpVersion, method = '', socket } = crossing.request;
    const length = Number(headers['content-length'] ?? 0);
    const isPlain =
      httpVersion === '1.1' && PLAIN_METHOD.test(method) && !headers.expect && !headers['transfer-encoding'];
    if (!isPlain || length > LARGEST_BUFFERED_REQUEST || socket.destroyed) return undefined;
    if (length > 0 && volunteersContinue !== false) return probe(crossing, options);
    return new Promise((resolve) => new PooledPassage(crossing, options, resolve).start(pool, length > 0));
  };
  return { shortcut, close: () => pool.destroy() };
}
