import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { toPairs, withHeader, withoutHeader, type HeaderList } from './headers.js';
import { errorReply } from './refusal.js';
import { encodeReplyHead } from './respond.js';
import type { Route, Router } from './route.js';
import type { UpgradeWatcher } from './types.js';
import { headOf, replyTo, type Upstream } from './upstream.js';

export interface TunnelContext {
  router: Router;
  upstream: Upstream;
  /** Takes on a socket's errors, and destroys it when the proxy closes. */
  adopt(socket: Socket): void;
  onUpgrade?: UpgradeWatcher;
}

/** Serves a CONNECT or an Upgrade. Once the far end agrees, bytes go both ways unread. */
export async function tunnel(request: IncomingMessage, client: Socket, context: TunnelContext): Promise<void> {
  try {
    const open = request.method === 'CONNECT' ? connect : upgrade;
    await open(client, context.router(request), context, request);
  } catch (error) {
    const { status, headers, body } = errorReply(error);
    client.write(closingHead(status, withHeader(headers, 'Content-Length', String(body.length))));
    client.write(body);
    client.destroySoon();
  }
}

async function connect(client: Socket, route: Route, { upstream, adopt }: TunnelContext): Promise<void> {
  const app = upstream.connect(route);
  adopt(app);
  await new Promise((resolve, reject) => app.once('connect', resolve).once('error', reject));
  client.write(encodeReplyHead({ status: 200, statusText: 'Connection Established', headers: [] }));
  splice(client, app);
}

async function upgrade(client: Socket, route: Route, context: TunnelContext, request: IncomingMessage): Promise<void> {
  const headers: HeaderList = [...route.headers, ['Connection', 'Upgrade'], ['Upgrade', request.headers.upgrade!]];
  const outgoing = context.upstream.request(request.method!, { ...route, headers });
  const watcher = context.onUpgrade?.({ method: request.method!, path: route.path, headers });
  const watched = (status: number, sent: HeaderList): HeaderList => [
    ...sent,
    ...(watcher?.({ status, headers: sent }) ?? []),
  ];
  const abandon = () => outgoing.destroy();
  client.once('end', abandon).once('close', abandon);

  const switched = new Promise<undefined>((resolve) => {
    outgoing.once('upgrade', ({ statusMessage, rawHeaders }, app, early) => {
      client.off('end', abandon).off('close', abandon);
      context.adopt(app);
      app.setTimeout(0).unshift(early);
      client.write(
        encodeReplyHead({ status: 101, statusText: statusMessage, headers: watched(101, toPairs(rawHeaders)) }),
      );
      splice(client, app);
      resolve(undefined);
    });
  });
  const refusal = await Promise.race([switched, replyTo(outgoing.end())]);
  if (!refusal) return;

  const head = headOf(refusal, route);
  // Left to the agent, this connection would go back into the pool.
  outgoing.shouldKeepAlive = false;
  // Node has already taken the chunks apart, so the close marks the end of the body.
  client.write(
    closingHead(head.status, withoutHeader(watched(head.status, head.headers), 'transfer-encoding'), head.statusText),
  );
  pipeline(refusal, client, () => client.destroy());
}

function closingHead(status: number, headers: HeaderList, statusText?: string): Buffer {
  return encodeReplyHead({ status, statusText, headers: withHeader(headers, 'Connection', 'close') });
}

function splice(client: Socket, app: Socket): void {
  for (const [from, to] of [
    [client, app],
    [app, client],
  ] as const) {
    if (from.destroyed) to.destroy();
    from.pipe(to);
    from.once('close', (hadError) => (hadError ? to.destroy() : to.destroySoon()));
  }
}
