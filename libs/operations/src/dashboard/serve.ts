import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { OnceoverError } from '@onceover/contract';
import type { Context } from '../operation.js';
import { readInput, sendReply } from './api.js';
import { requireOwnOrigin, requireToken, SAFETY_HEADERS } from './guard.js';
import { failureOf, PageCalls } from './page-calls.js';
import { readPageFiles } from './page-files.js';

const API = '/api/';

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new OnceoverError('port_unusable', `Port ${port} cannot be used (${code}). Choose another, or omit --port.`);
  });
  return (server.address() as AddressInfo).port;
}

export async function handle(input: { port?: number }, shell: Context): Promise<undefined> {
  const files = await readPageFiles(shell.page);
  const token = randomBytes(32).toString('base64url');
  const calls = new PageCalls(shell);
  const server = createServer();
  const port = await listen(server, input.port ?? 0);
  const answering = new Set<Promise<void>>();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(new Map(Object.entries(SAFETY_HEADERS)));
    requireOwnOrigin(request.headers, port);
    const path = request.url!.split('?')[0]!;
    if (path.startsWith(API)) {
      requireToken(request.headers, token);
      const { signal, cwd } = shell;
      // The shell's signal, so that an approved run goes on, and is stored, even if its tab is closed.
      return sendReply(response, await calls.answer(path.slice(API.length), await readInput(request), { signal, cwd }));
    }
    const file = files.get(path);
    if (!file) throw new OnceoverError('not_found', 'There is no such page. The dashboard is at /.');
    response.writeHead(200, { 'content-type': file.type }).end(file.content);
  }
  server.on('request', (request, response) => {
    const answered: Promise<void> = answer(request, response)
      .catch((error: unknown) => sendReply(response, failureOf(error)))
      .finally(() => answering.delete(answered));
    answering.add(answered);
  });

  // A browser never sends a fragment, so the token reaches no log.
  shell.emit({ event: 'dashboard', url: `http://127.0.0.1:${port}/#token=${token}`, port, token });
  if (!shell.signal.aborted) await once(shell.signal, 'abort');
  server.close().closeAllConnections();
  await Promise.all(answering);
  await calls.close();
  return undefined;
}
