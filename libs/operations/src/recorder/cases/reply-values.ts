import { cellText, headerOf, jsonLeaves, parseJson, type Capture } from '@onceover/contract';
import { isMasked, type Trace } from '@onceover/recorder/recording';
import { NUMBER_MARK } from '@onceover/redact';

/** A value that a reply gave out, and how a case can capture it. */
export interface Offer {
  value: string;
  name: string;
  source: Capture;
  /** The path of the request, and of the value in its reply: the words that say what kind of thing it names. */
  about: string;
}

export const isIdName = (name: string): boolean =>
  /(?:^|[_.-])(?:ids?|uuid|slug|number|ref|key|code|version)$|[a-z]Ids?$/.test(name);

const attribute = (tag: string, name: string): string | undefined =>
  new RegExp(`\\s${name}=["']?([^"'\\s>]+)`, 'i').exec(tag)?.[1];

export function offersOf({ path, response: { headers, body } }: Trace): Offer[] {
  const offers: Offer[] = [];
  const offer = (value: string | undefined, name: string | undefined, source: Capture, where = ''): void => {
    if (value && name)
      offers.push({
        value,
        name,
        source,
        about: `${path.split(/[/?]/).findLast((word) => /^[a-z_-]+$/i.test(word))} ${where}`.toLowerCase(),
      });
  };
  for (const [name, value] of headers) {
    const [, cookie, held] = (/^set-cookie$/i.test(name) && /^([^=]+)=([^;]*)/.exec(value)) || [];
    if (cookie) offer(isMasked(held) ? held : undefined, cookie, { cookie });
    else if (isMasked(value) || /^etag$/i.test(name)) offer(value, name, { header: name });
  }
  if (/html/i.test(headerOf(headers, 'content-type') ?? ''))
    for (const [tag] of body.text.matchAll(/<(?:input|meta)\s[^<>]*>/gi)) {
      const [name, value] = [attribute(tag, 'name'), attribute(tag, 'value') ?? attribute(tag, 'content')];
      if (isMasked(value) || attribute(tag, 'type') === 'hidden') offer(value, name, { input: name! });
    }
  else if (!body.cut)
    for (const [json, cell] of jsonLeaves(parseJson(body.text))) {
      const name = json.split('.').findLast((key) => !/^\d+$/.test(key));
      if (name && cell !== null && (isMasked(cell) || isIdName(name)))
        offer(cellText(cell).replace(`]${NUMBER_MARK}`, ']'), name, { json }, json);
    }
  return offers;
}
