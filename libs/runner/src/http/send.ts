import { request as httpRequest, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { decodeBody, type HeaderList } from '@onceover/recorder';

export interface HttpRequest {
  method: string;
  url: URL;
  headers: HeaderList;
  body?: string | Buffer;
}

export interface HttpReply {
  status: number;
  headers: HeaderList;
  body: string;
}

const MAX_REPLY_BYTES = 256 * 1024 * 1024;

export function textOf(bytes: Buffer, headers: HeaderList, limit: number): string {
  return decodeBody(bytes, headers, limit)?.toString() ?? '';
}

/** One request on a connection of its own, so that nothing is ever resent unasked. `via` is a forward proxy's port. */
export async function send(
  request: HttpRequest,
  { via, signal }: { via?: number; signal: AbortSignal },
): Promise<HttpReply> {
  const { method, url, body } = request;
  const headers = { Host: url.host, ...Object.fromEntries(request.headers) };
  const route =
    via === undefined ? {} : { hostname: '127.0.0.1', port: via, path: url.origin + url.pathname + url.search };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = httpRequest(url, { method, headers, agent: false, signal, ...route }, resolve).on('error', reject);
    if (body !== undefined) outgoing.setHeader('Content-Length', Buffer.byteLength(body));
    outgoing.end(body);
  });
  const replyHeaders = Object.entries(response.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const bytes = await buffer(response);
  return { status: response.statusCode!, headers: replyHeaders, body: textOf(bytes, replyHeaders, MAX_REPLY_BYTES) };
}
