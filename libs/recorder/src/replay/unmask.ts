import { MASK, NUMBER_MARK } from '@onceover/redact';

const MASKS = new RegExp(MASK.source, 'g');

/** The name that a value stands under, at the end of the text before it: in JSON, a form, multipart, XML. */
const NAME_BEFORE =
  /(?:"([^"\\]+)\\*"\s*:[\s[]*(?:\\*")?|([\w.[\]%-]+)=|name="([^"]+)"[^]{0,100}?\r\n\r\n|<([\w:.-]+)[^<>]*>)$/;

/** A masked JSON number, with the quotes that masking gave it. It may be nested in a string. */
const MASKED_NUMBER = new RegExp(String.raw`(\\*")((?:[\d.eE+-]|${MASK.source})+)${NUMBER_MARK}\1`, 'g');

/** Takes the quotes off masked numbers, and names their masks. */
export function unquoteNumbers(text: string): { text: string; masks: string[] } {
  const masks: string[] = [];
  const unquoted = text.replace(MASKED_NUMBER, (_, __, number: string) => {
    masks.push(...(number.match(MASKS) ?? []));
    return number;
  });
  return { text: unquoted, masks };
}

export type Place = { kind: 'header'; name: string } | { kind: 'url' } | { kind: 'body'; contentType: string };

function fieldOf(place: Place, before: string): string {
  const name = NAME_BEFORE.exec(before.slice(-200))?.slice(1).find(Boolean);
  if (place.kind === 'url') return before.includes('?') ? `query.${name ?? 'value'}` : 'path';
  if (place.kind === 'body') return `body.${name ?? 'value'}`;
  const header = place.name.toLowerCase();
  return header === 'cookie' && name ? `cookie.${name}` : `header.${header}`;
}

/** Replaces each mask. `field` says where it stands: `header.authorization`, `query.key`, `body.password`, `path`. */
export function replaceMasks(text: string, place: Place, replace: (field: string, mask: string) => string): string {
  return text.replace(MASKS, (mask, offset: number) => replace(fieldOf(place, text.slice(0, offset)), mask));
}

/** A value, written as its place needs it. */
export function encodeFor(place: Place, value: string): string {
  const type = place.kind === 'body' ? place.contentType : '';
  if (place.kind === 'url' || /urlencoded/i.test(type)) return encodeURIComponent(value);
  if (/json/i.test(type)) return JSON.stringify(value).slice(1, -1);
  return /xml|html/i.test(type) ? value.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`) : value;
}

export const withoutMaskIds = (text: string): string => text.replace(MASKS, '[secret]');
