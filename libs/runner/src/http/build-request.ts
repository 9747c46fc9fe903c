import { headerOf, type RequestSpec } from '@onceover/contract';
import type { Placeholders } from '../placeholders.js';
import type { HttpRequest } from './send.js';

/** Under `json:`, text that is only a placeholder keeps the type of the JSON value that it was captured from. */
function jsonText(json: unknown, values: Placeholders): string {
  return JSON.stringify(json).replace(/"(?:[^"\\]|\\.)*"/g, (literal) => {
    const text = JSON.parse(literal) as string;
    return values.get(`json ${text}`) ?? JSON.stringify(values.fill(text));
  });
}

function bodyOf({ json, form, body }: RequestSpec, values: Placeholders): { body?: string; type?: string } {
  if (json !== undefined) return { body: jsonText(json, values), type: 'application/json' };
  if (form)
    return { body: String(new URLSearchParams(values.fillDeep(form))), type: 'application/x-www-form-urlencoded' };
  return { body: body && values.fill(body) };
}

export function buildRequest(spec: RequestSpec, values: Placeholders, origin: string): HttpRequest {
  const { body, type } = bodyOf(spec, values);
  const headers = Object.entries(values.fillDeep(spec.headers));
  if (type && !headerOf(headers, 'content-type')) headers.push(['Content-Type', type]);
  return { method: spec.method, url: values.fillUrl(spec.path, origin), headers, body };
}
