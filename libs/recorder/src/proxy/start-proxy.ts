import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { forwardRouter } from './forward-router.js';
import { encodeHead, toPairs, withoutHeader } from './headers.js';
import { HeldExchange } from './held-exchange.js';
import { errorReply } from './refusal.js';
import { respond } from './respond.js';
import { reverseRouter } from './reverse-router.js';
import type { Router } from './route.js';
import { tunnel, type TunnelContext } from './tunnel.js';
import type { ProxyOptions, RunningProxy } from './types.js';
import { MAX_HEADER_SIZE, Upstream } from './upstream.js';

/** Starts a proxy on 127.0.0.1: a reverse proxy if there is a `target`, otherwise a forward proxy. */
export async function startProxy(options: ProxyOptions = {}): Promise<RunningProxy> {
  // No time-outs: a request may be held for as long as its handler likes.
  const server = createServer({
    requestTimeout: 0,
    headersTimeout: 0,
    keepAliveTimeout: 0,
    noDelay: true,
    maxHeaderSize: MAX_HEADER_SIZE,
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const upstream = new Upstream(options.keepAlive ?? true, options.lookup);
  const sockets = new Set<Socket>();
  function adopt(socket: Socket): void {
    if (sockets.has(socket)) return;
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  }
  async function close(): Promise<void> {
    for (const socket of sockets) socket.destroy();
    upstream.close();
    await new Promise((resolve) => server.close(resolve));
  }

  try {
    const { target, rewriteHost, admit, onUpgrade } = options;
    const route = target === undefined ? forwardRouter(options, port) : reverseRouter(target, port, rewriteHost);
    const router: Router = (request) => {
      admit?.(request);
      return route(request);
    };
    serve(server, { router, upstream, adopt, onUpgrade }, options);
  } catch (error) {
    await close();
    throw error;
  }
  return { url: `http://127.0.0.1:${port}`, port, close };
}

function serve(server: Server, context: TunnelContext, options: ProxyOptions): void {
  const { handle, shortcut, copyLimit = 256 * 1024 } = options;
  const { router, upstream } = context;

  async function onRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    let exchange: HeldExchange | undefined;
    try {
      exchange = new HeldExchange({ request, response, route: router(request), upstream, copyLimit, shortcut });
      await (handle ? handle(exchange) : exchange.pass());
    } catch (error) {
      if (exchange) exchange.fail(error);
      else respond(response, errorReply(error));
    }
  }

  function onTunnel(request: IncomingMessage, client: Socket, early: Buffer): void {
    client.unshift(early);
    if (request.headers.upgrade !== 'h2c') return void tunnel(request, client, context);
    // Java and curl offer HTTP/2 on ordinary requests. A tunnel would hide those from the handler, so the offer
    // is removed and the request is parsed again.
    const startLine = `${request.method} ${request.url} HTTP/${request.httpVersion}`;
    client.unshift(encodeHead(startLine, withoutHeader(toPairs(request.rawHeaders), 'upgrade')));
    server.emit('connection', client);
  }

  server.on('connection', context.adopt);
  // Without these listeners, Node would answer an Expect header on the app's behalf.
  for (const event of ['request', 'checkContinue', 'checkExpectation']) server.on(event, onRequest);
  for (const event of ['connect', 'upgrade']) server.on(event, onTunnel);
}
