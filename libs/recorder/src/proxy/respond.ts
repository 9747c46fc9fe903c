import { STATUS_CODES, type ServerResponse } from 'node:http';
import { encodeHead, endToEnd, headerValue, toRaw, withHeader, withoutHeader } from './headers.js';
import type { Reply } from './types.js';

type Head = Omit<Reply, 'body'>;

export function encodeReplyHead({ status, statusText = STATUS_CODES[status] ?? '', headers }: Head): Buffer {
  return encodeHead(`HTTP/1.1 ${status} ${statusText}`, headers);
}

export function writeHead(response: ServerResponse, { status, statusText, headers }: Head): void {
  const understood = response.req.httpVersion === '1.0' ? withoutHeader(headers, 'transfer-encoding') : headers;
  response.sendDate = false;
  response.writeHead(status, statusText ?? STATUS_CODES[status] ?? '', toRaw(understood));
}

/** Sends a whole reply with exactly one framing, which fits its body. */
export function respond(response: ServerResponse, reply: Reply): void {
  writeFramedHead(response, reply);
  response.end(reply.body);
}

export function writeFramedHead(response: ServerResponse, reply: Reply): void {
  let headers = endToEnd(reply.headers);
  const bodiless = response.req.method === 'HEAD' || reply.status === 204 || reply.status === 304;
  if (headerValue(headers, 'transfer-encoding') !== undefined) headers = withoutHeader(headers, 'content-length');
  else if (!bodiless) headers = withHeader(headers, 'Content-Length', String(reply.body.length));
  writeHead(response, { ...reply, headers });
}
