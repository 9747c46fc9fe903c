import { ChaosEngine } from '@onceover/faults';
import { headerValue, type HeaderList } from '../proxy/headers.js';
import type { Exchange, PassOptions, UpgradeWatcher } from '../proxy/types.js';
import { newTraceId } from '../store/trace.js';
import { NO_BODY, type Capture } from './capture.js';
import { inject } from './inject.js';
import type { Scribe } from './scribe.js';
import { Slots } from './slots.js';

export const TRACE_HEADER = 'X-Onceover-Trace-Id';

/** Turns the exchanges of one proxy into captures, and injects the faults that are due. */
export class Tap {
  readonly chaos = new ChaosEngine();
  readonly open = new Slots<Capture>();
  requests = 0;
  /** The status that each open exchange had when it was last stored. */
  readonly #announced = new WeakMap<Capture, number>();
  #onEmpty?: () => void;

  constructor(
    readonly upstream: string,
    readonly scribe: Scribe,
    readonly copyLimit: number,
  ) {}

  readonly handle = async (exchange: Exchange): Promise<void> => {
    for (let backlog; (backlog = this.scribe.backlog());) await backlog;
    const capture = this.#begin(exchange);
    const rule = this.chaos.pick(exchange);
    capture.chaosRule = rule?.id;
    const started = performance.now();
    // A slow upload is the client's time, not the upstream's.
    let sentAt = started;
    const options: PassOptions = {
      extraHeaders: [[TRACE_HEADER, capture.id]],
      replyLimit: this.#replyLimit,
      onSent: () => void (sentAt = rule ? started : performance.now()),
      onReply({ status, headers }) {
        capture.status = status;
        capture.replyHeaders = headers;
        capture.latencyMs = performance.now() - sentAt;
      },
    };
    const slot = this.open.hold(capture);
    try {
      const passage = await (rule ? inject(exchange, rule, options, this.copyLimit) : exchange.pass(options));
      capture.outcome = passage.outcome;
      capture.error = passage.error;
      capture.requestBody = passage.requestBody;
      if (passage.reply) capture.replyBody = passage.reply.body;
      else capture.latencyMs = performance.now() - started;
      if (!passage.reply && passage.outcome === 'upstream_failed') capture.status = 502;
    } finally {
      this.open.release(slot);
      this.scribe.add(capture);
      if (this.open.size === 0) this.#onEmpty?.();
    }
  };

  /** Event streams are many and long-lived, and have no shape to learn. A third of the limit holds what is stored of ASCII. */
  readonly #replyLimit = (headers: HeaderList): number =>
    headerValue(headers, 'content-type')?.startsWith('text/event-stream')
      ? Math.ceil(this.copyLimit / 3)
      : this.copyLimit;

  /** Records a WebSocket's handshake. Its frames pass unread. */
  readonly onUpgrade: UpgradeWatcher = (request) => {
    const capture = this.#begin(request);
    return ({ status, headers }): HeaderList => {
      this.scribe.add({
        ...capture,
        status,
        replyHeaders: headers,
        latencyMs: Date.now() - capture.at,
        outcome: 'complete',
      });
      return [[TRACE_HEADER, capture.id]];
    };
  };

  /** Stores the exchanges that have not ended, so that their ids resolve. */
  announceOpen(): void {
    for (const capture of this.open.members()) {
      if (this.#announced.get(capture) === capture.status) continue;
      this.scribe.add({ ...capture });
      this.#announced.set(capture, capture.status);
      capture.replaces = true;
    }
  }

  emptied(): Promise<void> {
    return new Promise((resolve) => (this.open.size === 0 ? resolve() : (this.#onEmpty = resolve)));
  }

  #begin({ method, path, headers }: Pick<Exchange, 'method' | 'path' | 'headers'>): Capture {
    const at = Date.now();
    this.requests++;
    return {
      id: newTraceId(at),
      at,
      upstream: this.upstream,
      method,
      path,
      status: 0,
      latencyMs: 0,
      outcome: 'open',
      requestHeaders: headers,
      requestBody: NO_BODY,
      replyHeaders: [],
      replyBody: NO_BODY,
      chaosRule: undefined,
      error: undefined,
    };
  }
}
