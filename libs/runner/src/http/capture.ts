import { cellText, headerOf, jsonLeaves, parseJson, type Capture, type Cell } from '@onceover/contract';
import type { Placeholders } from '../placeholders.js';
import { StepFailure } from '../step-failure.js';
import type { HttpReply } from './send.js';

async function inputValue(html: string, name: string): Promise<string | undefined> {
  const { Parser } = await import('htmlparser2');
  let found: string | undefined;
  new Parser({
    onopentag(_, attributes) {
      if (attributes.name === name) found ??= attributes.value ?? attributes.content;
    },
  }).end(html);
  return found;
}

async function find(source: Capture, { headers, body }: HttpReply): Promise<Cell | undefined> {
  if ('header' in source) return headerOf(headers, source.header);
  if ('input' in source) return inputValue(body, source.input);
  if ('pattern' in source) return new RegExp(source.pattern).exec(body)?.slice(0, 2).at(-1);
  if ('json' in source) {
    const path = source.json
      .replace(/^\$\.?/, '')
      .replace(/\[(\d+)\]/g, '.$1')
      .replace(/^\./, '');
    return new Map(jsonLeaves(parseJson(body))).get(path);
  }
  const prefix = `${source.cookie}=`;
  const line = headers.findLast(([name, value]) => name === 'set-cookie' && value.startsWith(prefix))?.[1];
  return line?.slice(prefix.length).split(';')[0];
}

/** Keeps values from a request's replies for later steps. The last reply of a redirect chain is asked first. */
export async function capture(
  sources: Record<string, Capture>,
  replies: HttpReply[],
  values: Placeholders,
): Promise<void> {
  for (const [name, source] of Object.entries(sources)) {
    let value: Cell | undefined;
    for (const reply of replies.toReversed()) value ??= await find(source, reply);
    if (value === undefined || value === null)
      throw new StepFailure(`the reply has no ${Object.entries(source)[0]!.join(' "')}" to capture as {${name}}`);
    values.set(name, cellText(value));
    values.set(`json {${name}}`, typeof value === 'string' ? JSON.stringify(value) : cellText(value));
  }
}
