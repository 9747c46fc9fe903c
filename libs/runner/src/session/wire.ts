import { isWriteMethod, type Exchange } from '@onceover/contract';
import { isLoopback, startProxy } from '@onceover/recorder';
import type { Exchange as HeldRequest, RunningProxy } from '@onceover/recorder';
import { isHostAllowed } from './hosts.js';
import { BODY_LIMIT, recordBody, recordReply } from './record.js';

/** Pictures, styles and scripts say nothing about what was saved. */
const ASSET = /^(image|font|style|script|audio|video|manifest|worker)$/;

interface WireSettings {
  origin: string;
  allowHosts: string[];
  onBlocked(host: string): void;
}

/** Takes a write of the journey in hand. `forward` lets it through as it is. */
export type WriteHandler = (request: HeldRequest, record: Exchange, forward: () => Promise<void>) => Promise<void>;

/** The proxy between one client and one app, and the record of what crossed it. */
export class Wire {
  exchanges: Exchange[] = [];
  /** The journey step that new requests are put down to. */
  step = 0;
  onWrite: WriteHandler | undefined;
  /** New requests wait for this. */
  held: Promise<unknown> | undefined;
  #settings: WireSettings | undefined;
  #proxy!: RunningProxy;
  #began = performance.now();
  /** When each request that still waits for the app arrived. */
  readonly #unanswered = new Map<Exchange, number>();

  static async open(): Promise<Wire> {
    const wire = new Wire();
    wire.#proxy = await startProxy({
      keepAlive: false,
      copyLimit: BODY_LIMIT,
      allow: (hostname, port) => isHostAllowed(wire.#settings?.allowHosts ?? [], hostname, port),
      onBlocked: (host) => wire.#settings?.onBlocked(host),
      handle: (request) => wire.#handle(request),
    });
    return wire;
  }

  get proxyUrl(): string {
    return this.#proxy.url;
  }

  get proxyPort(): number {
    return this.#proxy.port;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.#began);
  }

  get writes(): Exchange[] {
    return this.exchanges.filter(({ method }) => isWriteMethod(method));
  }

  connect(settings: WireSettings): void {
    this.#settings = { ...settings, allowHosts: [...settings.allowHosts, new URL(settings.origin).hostname] };
  }

  /** Starts a new record. */
  begin(onWrite?: WriteHandler): void {
    this.exchanges = [];
    this.step = 0;
    this.onWrite = onWrite;
    this.#began = performance.now();
  }

  /** Whether the app is working on a request that is younger than `patienceMs`. */
  isBusy(patienceMs: number): boolean {
    return [...this.#unanswered.values()].some((arrived) => performance.now() - arrived < patienceMs);
  }

  async #handle(request: HeldRequest): Promise<void> {
    const { method, url, headers } = request;
    const app = new URL(this.#settings?.origin ?? url);
    const isAsset = headers.some(([name, value]) => name.toLowerCase() === 'sec-fetch-dest' && ASSET.test(value));
    const address = url.origin === app.origin ? url.pathname + url.search : url.href;
    const record: Exchange = {
      at: this.elapsedMs,
      step: this.step,
      method,
      url: address,
      headers,
      body: '',
      fate: 'pending',
    };
    const isOurs = isLoopback(url.hostname) || url.hostname === app.hostname;
    if (isOurs && !isAsset) this.exchanges.push(record);

    this.#unanswered.set(record, performance.now());
    const forward = (): Promise<void> => this.#forward(request, record);
    try {
      if (this.held) await this.held;
      await (this.onWrite && isOurs && isWriteMethod(method) ? this.onWrite(request, record, forward) : forward());
    } finally {
      this.#unanswered.delete(record);
    }
  }

  async #forward(request: HeldRequest, record: Exchange): Promise<void> {
    const { requestBody, reply, outcome } = await request.pass({
      onReply: (head) => {
        // A stream that has begun is not waited for.
        if (!isWriteMethod(record.method)) this.#unanswered.delete(record);
        record.reply = { ...head, body: '' };
      },
    });
    recordBody(record, requestBody.bytes, request.headers);
    if (reply) recordReply(record, { ...reply, body: reply.body.bytes });
    if (outcome !== 'client_aborted' || reply) record.fate = outcome === 'upstream_failed' ? 'broken' : 'answered';
  }

  close(): Promise<void> {
    return this.#proxy.close();
  }
}
