import { Agent, request, type AgentOptions, type ClientRequest, type IncomingMessage } from 'node:http';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { endToEnd, headerValue, toPairs, toRaw, type HeaderList } from './headers.js';
import { connectOptions } from './loopback.js';
import type { Route } from './route.js';
import type { Reply } from './types.js';

/** Under the 5 s after which many servers close an idle connection. Racing that close would fail a request. */
export const IDLE_MS = 4000;
/** Node sends every other method chunked unless it is given a length. */
const UNFRAMED_BY_DEFAULT = /^(?:GET|HEAD|DELETE|OPTIONS|TRACE)$/;
/** As much as Chromium accepts, so that the proxy is never the stricter party. */
export const MAX_HEADER_SIZE = 256 * 1024;

/** Opens and owns the connections to the apps. It never retries: a resent request is a duplicate write. */
export class Upstream {
  readonly #agentOptions: AgentOptions;
  readonly #agents = new Map<string, Agent>();
  readonly #lookup?: LookupFunction;
  #closed = false;

  constructor(keepAlive: boolean, lookup?: LookupFunction) {
    this.#lookup = lookup;
    this.#agentOptions = keepAlive ? { keepAlive, timeout: IDLE_MS } : {};
  }

  request(method: string, route: Route, signal?: AbortSignal): ClientRequest {
    if (this.#closed) throw new Error('The proxy is closed.');
    const { destination, path, headers } = route;
    const framing = UNFRAMED_BY_DEFAULT.test(method) || hasBody(headers) ? [] : ['Content-Length', '0'];
    return request({
      ...connectOptions(destination, this.#lookup),
      protocol: destination.protocol,
      agent: this.#agentFor(destination.protocol),
      method,
      path,
      headers: [...toRaw(headers), ...framing],
      maxHeaderSize: MAX_HEADER_SIZE,
      signal,
    });
  }

  connect({ destination }: Route): Socket {
    return connect({ ...connectOptions(destination, this.#lookup), allowHalfOpen: true });
  }

  close(): void {
    this.#closed = true;
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agentFor(protocol: string): Agent {
    let agent = this.#agents.get(protocol);
    if (!agent) {
      // TLS is slow to load and seldom needed.
      const Kind = protocol === 'https:' ? process.getBuiltinModule('node:https').Agent : Agent;
      this.#agents.set(protocol, (agent = new Kind(this.#agentOptions)));
    }
    return agent;
  }
}

export function hasBody(headers: HeaderList): boolean {
  return (headerValue(headers, 'content-length') ?? headerValue(headers, 'transfer-encoding')) !== undefined;
}

export function replyTo(outgoing: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let replied = false;
    outgoing.on('error', reject);
    outgoing.on('response', (incoming) => {
      replied = true;
      resolve(incoming);
    });
    // An unasked-for 101 closes the request with neither a reply nor an error.
    outgoing.on('close', () => replied || reject(new Error('The upstream closed the connection without a reply.')));
  });
}

/** The head of an upstream reply, as the client should get it. */
export function headOf(incoming: IncomingMessage, route: Route): Omit<Reply, 'body'> {
  const headers = route.mapReply(endToEnd(toPairs(incoming.rawHeaders)));
  return { status: incoming.statusCode!, statusText: incoming.statusMessage, headers };
}
