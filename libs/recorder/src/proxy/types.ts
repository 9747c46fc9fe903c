import type { IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import type { BodyCopy } from './body.js';
import type { HeaderList } from './headers.js';
import type { Crossing } from './stream-through.js';

export interface Reply {
  status: number;
  statusText?: string;
  headers: HeaderList;
  body: Buffer;
}

/** What went by while an exchange was streamed. `reply` is absent if the upstream never began one. */
export interface Passage {
  requestBody: BodyCopy;
  reply?: { status: number; headers: HeaderList; body: BodyCopy };
  outcome: 'complete' | 'client_aborted' | 'upstream_failed';
  error?: string;
}

export interface PassOptions {
  /** Fires when the reply's head arrives, before the client sees it. */
  onReply?(head: { status: number; headers: HeaderList }): void;
  /** Fires when the request's last byte is handed to the upstream. */
  onSent?(): void;
  /** In place of the proxy's `copyLimit`, for a reply with these headers. */
  replyLimit?(headers: HeaderList): number;
  /** Fires for each 1xx reply. */
  onInterim?(status: number): void;
  /** Added to the head that the client gets, even to the proxy's own 502. */
  extraHeaders?: HeaderList;
}

/** Another way to stream an exchange. It gives undefined for one that it leaves to the usual way. */
export type Shortcut = (crossing: Crossing, options: PassOptions) => Promise<Passage> | undefined;

/** Told of an upgrade request. Its result is called with the reply's head, and gives headers to add to it. */
export type UpgradeWatcher = (
  request: Pick<Exchange, 'method' | 'path' | 'headers'>,
) => (head: { status: number; headers: HeaderList }) => HeaderList;

export interface DeliverOptions {
  signal?: AbortSignal;
  /** Reads the reply's body. Default: all of it. */
  read?(incoming: IncomingMessage): Promise<Buffer>;
  /** Fires when the request has been fully written. */
  onSent?(): void;
}

/** One request, held until `pass`, `answer`, `lose` or `reset` settles its client. A second attempt throws. */
export interface Exchange {
  readonly method: string;
  /** The absolute upstream URL. */
  readonly url: URL;
  /** The path and query as the upstream gets them. Unlike in `url`, nothing is resolved or escaped. */
  readonly path: string;
  /** The headers as the upstream gets them, without those that describe one connection. */
  readonly headers: HeaderList;
  /** Streams to the upstream and back, bytes unchanged. Works after `readBody` too. Never rejects. */
  pass(options?: PassOptions): Promise<Passage>;
  /** Buffers the request body, up to 256 MiB. Call it before holding a request: an unread body goes with its client. */
  readBody(): Promise<Buffer>;
  /**
   * Sends the buffered request and buffers the reply, without touching the client. It may be called repeatedly,
   * concurrently, and after the client was answered or has gone. Rejects if the upstream fails or the signal aborts.
   */
  deliver(options?: DeliverOptions): Promise<Reply>;
  /** Sends this reply to the client. Content-Length is made to match the body. */
  answer(reply: Reply): void;
  /** Like `answer`, with the body spread over this time. `rest` follows it as it comes. */
  drip(reply: Reply, overMs: number, rest?: IncomingMessage): Promise<void>;
  /** Aborts once the client has its whole reply, or has gone. */
  over(): AbortSignal;
  /** Makes the client see a network failure exactly once. */
  lose(): void;
  /** Resets the client's TCP connection. A browser may then resend the request unseen. */
  reset(): void;
}

export interface ProxyOptions {
  /** A port on 127.0.0.1. Default: a free one. */
  port?: number;
  /** Makes a reverse proxy for this http or https URL, which may have a base path. Without it, a forward proxy. */
  target?: string;
  /** Reverse mode: send the target's Host, with Origin and Referer to match. Default: only if it is not on loopback. */
  rewriteHost?: boolean;
  /** Forward mode: may this host be reached? IPv6 addresses come in brackets. Default: loopback only. */
  allow?(hostname: string, port: number): boolean;
  /** Gets the refused host as a URL writes it: `example.com` or `example.com:8080`. */
  onBlocked?(host: string): void;
  /** Reuse upstream connections. Default: true. */
  keepAlive?: boolean;
  /** How many bytes of each body a `Passage` keeps. Default: 256 KiB. */
  copyLimit?: number;
  /** Resolves the upstream's name. The connection goes to an address that this gave. */
  lookup?: LookupFunction;
  /** Sees every request first, upgrades included, and throws to refuse it. */
  admit?(request: IncomingMessage): void;
  shortcut?: Shortcut;
  onUpgrade?: UpgradeWatcher;
  /** Default: `exchange.pass()`. If it throws before settling the client, the client gets a 502. */
  handle?(exchange: Exchange): void | Promise<void>;
}

export interface RunningProxy {
  url: string;
  port: number;
  /** Destroys every socket at once, on both sides. */
  close(): Promise<void>;
}
