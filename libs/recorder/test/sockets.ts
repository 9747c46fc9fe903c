import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startProxy, type Exchange, type Passage, type ProxyOptions, type RunningProxy } from '../src/index.js';

export function deferred<T = void>() {
  let resolve!: (value: T | Promise<T>) => void;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}

export async function listen(server: Server, host = '127.0.0.1') {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  const stop = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(stop);
  const { port } = server.address() as AddressInfo;
  return { server, sockets, stop, port, url: `http://127.0.0.1:${port}` };
}

export const startApp = (listener?: RequestListener, host?: string) => listen(createServer(listener), host);

/** An app that keeps what it was sent, and numbers its replies. */
export async function startLedger() {
  const arrivals: { request: IncomingMessage; body: Buffer }[] = [];
  const app = await startApp(async (request, response) => {
    response.end(`saved ${arrivals.push({ request, body: await buffer(request) })}`);
  });
  return { ...app, arrivals };
}

export async function openProxy(options?: ProxyOptions) {
  const proxy = await startProxy(options);
  onTestFinished(proxy.close);
  return proxy;
}

/** A proxy that hands its first exchange to the test. */
export async function holdingProxy(options?: ProxyOptions) {
  const { promise, resolve } = deferred<Exchange>();
  return { ...(await openProxy({ ...options, handle: resolve })), held: promise };
}

export async function passingProxy(options?: ProxyOptions) {
  const { promise, resolve } = deferred<Passage>();
  return { ...(await openProxy({ ...options, handle: (exchange) => resolve(exchange.pass()) })), passage: promise };
}

interface Sending {
  method?: string;
  headers?: Record<string, string | string[]>;
  body?: string | Buffer;
}

/** Begins a request. Only the given port is ever connected to; `target` is just the request line. */
export function begin({ port }: Pick<RunningProxy, 'port'>, target: string, { method, headers }: Sending = {}) {
  const host = URL.canParse(target) ? { Host: new URL(target).host } : {};
  const options = { host: '127.0.0.1', port, path: target, method, headers: { ...host, ...headers }, agent: false };
  return request(options).on('error', () => {});
}

export async function send(via: Pick<RunningProxy, 'port'>, target: string, sending: Sending = {}) {
  const outgoing = begin(via, target, { method: sending.body ? 'POST' : 'GET', ...sending }).end(sending.body);
  const [reply] = (await once(outgoing, 'response')) as [IncomingMessage];
  const body = await buffer(reply);
  return { reply, status: reply.statusCode, headers: reply.headers, body, text: body.toString() };
}

/** A raw client, for what Node's client would not send or would hide. */
export function dial({ port }: Pick<RunningProxy, 'port'>, ...headLines: string[]) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  let received = '';
  socket.on('data', (chunk) => (received += chunk.toString('latin1')));
  socket.write(`${headLines.join('\r\n')}\r\n\r\n`, 'latin1');
  return {
    socket,
    all: closed(socket).then(() => received),
    async until(text: string) {
      while (!received.includes(text)) await once(socket, 'data');
      return received;
    },
  };
}

export function closed(socket: Socket) {
  return new Promise<void>((resolve) => (socket.closed ? resolve() : socket.once('close', () => resolve())));
}
