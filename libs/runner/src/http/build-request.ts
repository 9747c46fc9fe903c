import { openAsBlob } from 'node:fs';
import { basename } from 'node:path';
import { headerOf, type RequestSpec } from '@onceover/contract';
import type { Site } from '../app/site.js';
import type { Placeholders } from '../placeholders.js';
import type { HttpRequest } from './send.js';

type Body = Pick<HttpRequest, 'body'> & { type?: string };

/** Under `json:`, text that is only a placeholder keeps the type of the JSON value that it was captured from. */
function jsonText(json: unknown, values: Placeholders): string {
  return JSON.stringify(json).replace(/"(?:[^"\\]|\\.)*"/g, (literal) => {
    const text = JSON.parse(literal) as string;
    return values.get(`json ${text}`) ?? JSON.stringify(values.fill(text));
  });
}

async function multipartOf(parts: NonNullable<RequestSpec['multipart']>, site: Site): Promise<Body> {
  const form = new FormData();
  for (const [name, part] of Object.entries(site.values.fillDeep(parts))) {
    if (typeof part === 'string') form.append(name, part);
    else form.append(name, await openAsBlob(site.fileAt(part.file)), basename(site.fileAt(part.file)));
  }
  const encoded = new Response(form);
  return { body: Buffer.from(await encoded.arrayBuffer()), type: encoded.headers.get('content-type')! };
}

function bodyOf({ json, form, multipart, body }: RequestSpec, site: Site): Body | Promise<Body> {
  const { values } = site;
  if (json !== undefined) return { body: jsonText(json, values), type: 'application/json' };
  if (form)
    return { body: String(new URLSearchParams(values.fillDeep(form))), type: 'application/x-www-form-urlencoded' };
  return multipart ? multipartOf(multipart, site) : { body: body && values.fill(body) };
}

export async function buildRequest(spec: RequestSpec, site: Site, origin: string): Promise<HttpRequest> {
  // Filled in before anything is awaited: the next competitor's intent may be set by then.
  const headers = Object.entries(site.values.fillDeep(spec.headers));
  const url = site.values.fillUrl(spec.path, origin);
  const { body, type } = await bodyOf(spec, site);
  if (type && !headerOf(headers, 'content-type')) headers.push(['Content-Type', type]);
  return { method: spec.method, url, headers, body };
}
