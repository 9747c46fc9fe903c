import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { TraceStore } from '../store/trace-store.js';

export interface ProxyStatus {
  url: string;
  port: number;
  target: string;
  pid: number;
  startedAt: string;
  requests: number;
  open: number;
  /** Records that could not be stored, how many of them the store's own count lacks, and the last reason. */
  lost: number;
  uncounted: number;
  error?: string;
}

/** `sync` stores all that has been seen, and puts the store's rules, settings and contracts in force. */
export type Command = 'sync' | 'stop';

interface Entry {
  token: string;
  pid: number;
  control_port: number;
  url: string;
}

const ANSWER_LIMIT_MS = 15_000;

const unregister = (store: TraceStore, token: string): void => {
  try {
    store.database.prepare('DELETE FROM proxies WHERE token = ?').run(token);
  } catch {
    // The store is full or locked. The next process to find this entry dead removes it.
  }
};

/** Lets other processes command a proxy, on a loopback port of its own. Only the store's owner can read the token. */
export async function serveControl(
  store: TraceStore,
  url: string,
  obey: (command: Command) => Promise<ProxyStatus>,
): Promise<() => Promise<void>> {
  const token = randomBytes(24).toString('hex');
  const server = createServer(({ headers, url: path }, response) => {
    const given = Buffer.from(headers.authorization ?? '');
    if (given.length !== token.length || !timingSafeEqual(given, Buffer.from(token)))
      return response.writeHead(403).end();
    return obey(path === '/stop' ? 'stop' : 'sync').then(
      (status) => response.end(JSON.stringify(status)),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  store.database.prepare('INSERT INTO proxies VALUES (?, ?, ?, ?)').run(token, process.pid, port, url);
  return async () => {
    unregister(store, token);
    const closed = new Promise((resolve) => server.close(resolve));
    // The answer to a stop gets a moment to leave. A connection that sends nothing must not hold us.
    const limit = setTimeout(() => server.closeAllConnections(), 1000);
    await closed;
    clearTimeout(limit);
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function ask(
  { token, pid, control_port: port }: Entry,
  command: Command,
): Promise<ProxyStatus | 'dead' | 'silent'> {
  if (!isAlive(pid)) return 'dead';
  const headers = { authorization: token };
  const signal = AbortSignal.timeout(ANSWER_LIMIT_MS);
  try {
    const outgoing = request({
      host: '127.0.0.1',
      port,
      method: 'POST',
      path: `/${command}`,
      headers,
      agent: false,
      signal,
    });
    const [reply] = (await once(outgoing.on('error', () => {}).end(), 'response')) as [IncomingMessage];
    if (reply.statusCode === 200) return (await json(reply)) as ProxyStatus;
    return reply.destroy().statusCode === 500 ? 'silent' : 'dead';
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED' ? 'dead' : 'silent';
  }
}

/** Commands the proxies of a store, in any process, and waits until they have obeyed. Dead ones are forgotten. */
export async function commandProxies(
  store: TraceStore,
  command: Command,
  port?: number,
): Promise<{ proxies: ProxyStatus[]; silent: { url: string; pid: number }[] }> {
  const entries = store.database
    .prepare<[], Entry>('SELECT * FROM proxies ORDER BY rowid')
    .all()
    .filter(({ url }) => port === undefined || url.endsWith(`:${port}`));
  const answers = await Promise.all(entries.map((entry) => ask(entry, command)));
  for (const [index, { token }] of entries.entries()) if (answers[index] === 'dead') unregister(store, token);
  return {
    proxies: answers.filter((answer) => typeof answer === 'object'),
    silent: entries.filter((_, index) => answers[index] === 'silent').map(({ url, pid }) => ({ url, pid })),
  };
}
