import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { OnceoverError } from '@onceover/contract';
import { invoke, type Context } from '../operation.js';
import { Tickets } from '../plans/tickets.js';
import { callOperation, sendFailure } from './api.js';
import { requireOwnOrigin, requireToken, SAFETY_HEADERS } from './guard.js';
import { PAGE_OPERATIONS, type PageOutput } from './page-operations.js';
import { readPageFiles } from './page-files.js';

const API = '/api/';

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new OnceoverError('port_unusable', `Port ${port} cannot be used (${code}). Choose another, or omit --port.`);
  });
  return (server.address() as AddressInfo).port;
}

/** Proxies that the page started live in this process, and must store what they have seen before it ends. */
async function stopOwnProxies(page: Context): Promise<void> {
  const { proxies } = (await invoke(PAGE_OPERATIONS['proxy.status'], {}, page)) as PageOutput<'proxy.status'>;
  for (const { pid, port } of proxies)
    if (pid === process.pid) await invoke(PAGE_OPERATIONS['proxy.stop'], { port }, page);
}

export async function handle(input: { port?: number }, shell: Context): Promise<undefined> {
  const files = await readPageFiles(shell.page);
  const token = randomBytes(32).toString('base64url');
  const page: Context = { ...shell, caller: 'page', confirm: undefined, tickets: new Tickets() };
  const server = createServer();
  const port = await listen(server, input.port ?? 0);
  const answering = new Set<Promise<void>>();
  let hasProxies = false;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(new Map(Object.entries(SAFETY_HEADERS)));
    requireOwnOrigin(request.headers, port);
    const path = request.url!.split('?')[0]!;
    if (path.startsWith(API)) {
      requireToken(request.headers, token);
      hasProxies ||= path === `${API}proxy.start`;
      return callOperation(path.slice(API.length), request, response, page);
    }
    const file = files.get(path);
    if (!file) throw new OnceoverError('not_found', 'There is no such page. The dashboard is at /.');
    response.writeHead(200, { 'content-type': file.type }).end(file.content);
  }
  server.on('request', (request, response) => {
    const answered: Promise<void> = answer(request, response)
      .catch((error: unknown) => sendFailure(response, error, page))
      .finally(() => answering.delete(answered));
    answering.add(answered);
  });

  // A browser never sends a fragment, so the token reaches no log.
  shell.emit({ event: 'dashboard', url: `http://127.0.0.1:${port}/#token=${token}`, port, token });
  if (!shell.signal.aborted) await once(shell.signal, 'abort');
  server.close().closeAllConnections();
  await Promise.all(answering);
  if (hasProxies) await stopOwnProxies(page);
  return undefined;
}
