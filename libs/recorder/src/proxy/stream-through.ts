import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { BodyCopier } from './body.js';
import { toPairs, type HeaderList } from './headers.js';
import { describeError, errorReply } from './refusal.js';
import { encodeReplyHead, respond, writeHead } from './respond.js';
import type { Route } from './route.js';
import type { Passage, PassOptions, Shortcut } from './types.js';
import { hasBody, headOf, replyTo, type Upstream } from './upstream.js';

/** A client's request, and all that is needed to take it to the upstream. */
export interface Crossing {
  request: IncomingMessage;
  response: ServerResponse;
  route: Route;
  upstream: Upstream;
  copyLimit: number;
  shortcut?: Shortcut;
}

const NO_BYTES = Buffer.alloc(0);

/** Streams a request out and its reply back. `buffered` stands in for a request body that was already read. */
export function streamThrough(
  { request, response, route, upstream, copyLimit }: Crossing,
  buffered: Promise<Buffer> | undefined,
  { onReply, onSent, onInterim, replyLimit, extraHeaders = [] }: PassOptions,
): Promise<Passage> {
  return new Promise((resolve) => {
    const requestBody = new BodyCopier(copyLimit);
    const replyBody = new BodyCopier(copyLimit);
    let outgoing: ClientRequest | undefined;
    let head: ReturnType<typeof headOf> | undefined;
    let ended = false;

    function end(outcome: Passage['outcome'], error?: string): void {
      if (ended) return;
      ended = true;
      // An app may answer before it has the whole request. That connection is spent, and the rest is discarded.
      if (outcome !== 'complete' || !outgoing?.writableEnded) {
        outgoing?.destroy();
        if (!buffered) request.unpipe().resume();
      }
      const passage: Passage = { requestBody: requestBody.copy(), outcome };
      if (head) passage.reply = { status: head.status, headers: head.headers, body: replyBody.copy() };
      if (error !== undefined) passage.error = error;
      resolve(passage);
    }

    function fail(error: unknown): void {
      if (ended) return;
      if (request.socket.destroyed) return end('client_aborted');
      end('upstream_failed', describeError(error));
      breakOff(response, error, extraHeaders);
    }

    async function relay(): Promise<void> {
      const body = buffered && (await buffered);
      if (body) requestBody.add(body);
      if (ended || request.socket.destroyed) return end('client_aborted');

      outgoing = upstream.request(request.method!, route);
      if (onSent) outgoing.on('finish', onSent);
      outgoing.on('information', ({ statusCode, statusMessage, rawHeaders }) => {
        onInterim?.(statusCode);
        if (request.httpVersion === '1.0') return;
        if (statusCode === 100) return buffered ? undefined : response.writeContinue();
        response.socket?.write(
          encodeReplyHead({ status: statusCode, statusText: statusMessage, headers: toPairs(rawHeaders) }),
        );
      });
      if (body || !hasBody(route.headers)) outgoing.end(body);
      else relayBody(request, outgoing, requestBody);

      const incoming = await replyTo(outgoing);
      incoming.on('error', fail);
      head = headOf(incoming, route);
      replyBody.limit = replyLimit?.(head.headers) ?? copyLimit;
      onReply?.({ status: head.status, headers: head.headers });
      writeHead(response, { ...head, headers: [...head.headers, ...extraHeaders] });
      relayBody(incoming, response, replyBody);
    }

    response.on('finish', () => end('complete'));
    response.on('close', () => end('client_aborted'));
    relay().catch(fail);
  });
}

/** Tells the client that the upstream failed: with a 502 if it still can, otherwise by breaking the connection. */
export function breakOff(response: ServerResponse, error: unknown, extraHeaders: HeaderList): void {
  const request = response.req;
  if (!response.headersSent) return respond(response, errorReply(error, extraHeaders));
  // To an HTTP/1.0 client, a close is a clean end.
  if (request.httpVersion === '1.0') return void request.socket.resetAndDestroy();
  // The head must get out first: Chromium resends a request whose connection closes without a byte.
  response.write(NO_BYTES);
  request.socket.destroySoon();
}

function relayBody(from: IncomingMessage, to: ClientRequest | ServerResponse, copier: BodyCopier): void {
  from.on('data', copier.add);
  from.on('end', () => {
    if (from.rawTrailers.length > 0) to.addTrailers(toPairs(from.rawTrailers));
    to.end();
  });
  from.pipe(to, { end: false });
  // Node holds a head back for the first chunk. That saves a packet, but an event stream may have none for a long time.
  setImmediate(() => {
    if (copier.size === 0 && !to.writableEnded && !to.destroyed) to.write(NO_BYTES);
  });
}
