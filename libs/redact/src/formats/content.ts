import { looksLikeToken } from '../likely-secrets.js';
import { redactCsv } from './csv.js';
import { redactForm } from './form.js';
import { redactJson } from './json.js';
import { redactMarkup } from './markup.js';
import { boundaryOf, redactMultipart } from './multipart.js';
import { isPlain, redactProse } from './prose.js';
import type { Scope } from './scope.js';
import { redactUrl } from './url.js';

/** Picks the format. The text counts for more than its declared type, which is often missing or wrong. */
export function redactContent(text: string, contentType = '', scope: Scope): string {
  // Too short for a declared secret or a pair.
  if (text.length < 4) return text;
  if (scope.isIssuing && looksLikeToken(text.trim())) return text.replace(/\S+/, scope.masker.secret);
  if (contentType === '' && isPlain(text)) return scope.masker.maskKnown(text);
  if (/csv|tab-separated/i.test(contentType)) return redactProse(redactCsv(text, scope), scope.masker);
  if (/^\s*[[{"]/.test(text) || /json/i.test(contentType)) return redactJson(text, scope);
  if (/^(?:[a-z][a-z\d+.-]{0,31}:\/)?\/\S*$/i.test(text)) return redactUrl(text, scope);
  return redactProse(redactStructure(text, contentType, scope), scope.masker);
}

function redactStructure(text: string, contentType: string, scope: Scope): string {
  const boundary = boundaryOf(text, contentType);
  if (boundary) return redactMultipart(text, boundary, scope);
  if (/urlencoded/i.test(contentType) || /^[\w.%[\]-]+=[^\s;]*$/.test(text)) return redactForm(text, scope);
  if (/<[a-z]/i.test(text)) return redactMarkup(text, scope);
  return text;
}
