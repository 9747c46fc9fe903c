import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  html?: string;
  json?: unknown;
}

export type Handler = (request: IncomingMessage, body: string, url: URL) => Reply | Promise<Reply>;

/** Serves routes such as "POST /orders" on $PORT. */
export function serve(routes: Record<string, Handler>): void {
  const answer = async (request: IncomingMessage): Promise<Reply> => {
    const url = new URL(request.url!, 'http://localhost');
    const handler = routes[`${request.method} ${url.pathname}`];
    return handler ? handler(request, await text(request), url) : { status: 404, json: { error: 'not found' } };
  };
  createServer(async (request, response) => {
    const reply = await answer(request).catch((error: unknown): Reply => {
      console.error(error);
      return { status: 500, json: { error: 'internal error' } };
    });
    const type = reply.html === undefined ? 'application/json' : 'text/html; charset=utf-8';
    response.writeHead(reply.status ?? 200, { 'Content-Type': type, ...reply.headers });
    response.end(reply.html ?? JSON.stringify(reply.json));
  }).listen(Number(process.env.PORT ?? 3000), '127.0.0.1');
}

export const page = (title: string, content: string): string => `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>${title}</title><link rel="icon" href="data:,">
<style>body { font: 18px sans-serif; max-width: 30em; margin: 4em auto } input, select, button { font: inherit }</style>
<h1>${title}</h1>${content}</html>`;

export const escapeHtml = (value: string): string => value.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
