import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { bufferBody } from './body.js';
import type { HeaderList } from './headers.js';
import { describeError, errorReply } from './refusal.js';
import { encodeReplyHead, respond, writeFramedHead, writeHead } from './respond.js';
import { streamThrough, type Crossing } from './stream-through.js';
import type { DeliverOptions, Exchange, Passage, PassOptions, Reply } from './types.js';
import { headOf, replyTo } from './upstream.js';

/** Chromium silently resends a request whose connection is cut, but reports a malformed reply as a network error. */
const MALFORMED_REPLY = encodeReplyHead({
  status: 502,
  headers: [
    ['Content-Length', '1'],
    ['Content-Length', '2'],
    ['Connection', 'close'],
  ],
});

const DRIPS = 20;

export class HeldExchange implements Exchange {
  readonly method: string;
  readonly path: string;
  readonly headers: HeaderList;
  readonly #crossing: Crossing;
  #url?: URL;
  #body?: Promise<Buffer>;
  #settledBy?: string;

  constructor(crossing: Crossing) {
    this.#crossing = crossing;
    this.method = crossing.request.method!;
    this.path = crossing.route.path;
    this.headers = crossing.route.headers;
  }

  get url(): URL {
    return (this.#url ??= new URL(this.#crossing.route.destination.origin + this.path));
  }

  pass(options: PassOptions = {}): Promise<Passage> {
    this.#settle('pass');
    const shortened = this.#body ? undefined : this.#crossing.shortcut?.(this.#crossing, options);
    return shortened ?? streamThrough(this.#crossing, this.#body, options);
  }

  readBody(): Promise<Buffer> {
    return (this.#body ??= this.#buffer());
  }

  async deliver({ signal, onSent, read = bufferBody }: DeliverOptions = {}): Promise<Reply> {
    const { upstream, route } = this.#crossing;
    const body = await this.readBody();
    signal?.throwIfAborted();
    const outgoing = upstream.request(this.method, route, signal);
    outgoing.end(body, () => {
      if (!outgoing.destroyed) onSent?.();
    });
    try {
      const incoming = await replyTo(outgoing);
      return { ...headOf(incoming, route), body: await read(incoming) };
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof AggregateError ? new Error(describeError(error), { cause: error }) : error;
    }
  }

  answer(reply: Reply): void {
    this.#settleWithoutUpstream('answer');
    try {
      respond(this.#crossing.response, reply);
    } catch (error) {
      // Node refused the reply's head. The client must not be left waiting for another.
      respond(this.#crossing.response, errorReply(error));
      throw error;
    }
  }

  async drip(reply: Reply, overMs: number, rest?: IncomingMessage): Promise<void> {
    this.#settleWithoutUpstream('drip');
    const { response } = this.#crossing;
    const signal = this.over();
    (rest ? writeHead : writeFramedHead)(response, reply);
    response.flushHeaders();
    const size = Math.ceil(reply.body.length / DRIPS);
    const pauseMs = overMs / Math.ceil(reply.body.length / size);
    for (let sent = 0; sent < reply.body.length && !signal.aborted; sent += size) {
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
      response.write(reply.body.subarray(sent, sent + size));
    }
    // If either side breaks, the other is broken with it.
    if (rest) await pipeline(rest, response).catch(() => {});
    else response.end();
  }

  over(): AbortSignal {
    const { response } = this.#crossing;
    if (response.destroyed) return AbortSignal.abort();
    const controller = new AbortController();
    response.once('close', () => controller.abort());
    return controller.signal;
  }

  lose(): void {
    this.#settleWithoutUpstream('lose');
    // Only a half-close: destroying a socket with unread bytes sends a reset, which can overtake the reply.
    this.#crossing.request.socket.end(MALFORMED_REPLY);
  }

  reset(): void {
    this.#settle('reset');
    const { socket } = this.#crossing.request;
    if (!socket.destroyed) socket.resetAndDestroy();
  }

  /** Gives the client a 502, unless it is already settled. */
  fail(error: unknown): void {
    if (!this.#settledBy) this.answer(errorReply(error));
  }

  async #buffer(): Promise<Buffer> {
    const { request, response } = this.#crossing;
    if (this.#settledBy === 'pass') throw new Error('The body was streamed. Call readBody() before pass() to keep it.');
    if (!this.#settledBy && /100-continue/i.test(request.headers.expect ?? '')) response.writeContinue();
    return bufferBody(request);
  }

  /** Node discards an unread body once its client is answered, and `deliver` may still need it. */
  #settleWithoutUpstream(action: string): void {
    this.#settle(action);
    this.readBody().catch(() => {});
  }

  #settle(action: string): void {
    if (this.#settledBy) {
      const request = `${this.method} ${this.url.origin}${this.url.pathname}`;
      throw new Error(`Cannot ${action}() ${request}: ${this.#settledBy}() has already settled it.`);
    }
    this.#settledBy = action;
  }
}
