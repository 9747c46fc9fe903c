import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { cellText, isWriteMethod, jsonLeaves, parseJson } from '@onceover/contract';
import type { Receiver, RunningSink } from './sink.js';

const ID_HEADER = /^(x-)?(idempotency-key|(webhook|svix|message|event|delivery|ce)-id|\w+-delivery)$/;
const ID_FIELD = /^(id|(message|event|delivery)_?id|idempotency_?key)$/i;

/** What a receiver would use to tell a repeat. */
function messageId({ headers }: IncomingMessage, body: string): string | null {
  const header = Object.entries(headers).find(([name]) => ID_HEADER.test(name));
  const field = jsonLeaves(parseJson(body)).find(([path]) => ID_FIELD.test(path));
  return header ? String(header[1]) : field ? cellText(field[1]) : null;
}

export async function startWebhookSink(receive: Receiver): Promise<RunningSink> {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const { method = '', url } = request;
    const does = isWriteMethod(method)
      ? receive({ call: `${method} ${url}`, body, message_id: messageId(request, body) })
      : 'accept';
    if (does === 'cut') request.socket.destroy();
    if (does === 'cut' || does === 'hang') return;
    // No connection is kept, so that an HTTP client has no stale socket to excuse a resend.
    response.writeHead(does === 'accept' ? 200 : 503, { 'Content-Type': 'application/json', Connection: 'close' });
    response.end(JSON.stringify(does === 'accept' ? { ok: true, id: randomUUID() } : { error: 'unavailable' }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}
