import { isSecretName } from '../secret-names.js';
import type { Scope } from './scope.js';

export function boundaryOf(text: string, contentType: string): string | undefined {
  const declared = /boundary="?([^";]{1,200})/i.exec(contentType);
  return (declared ?? /^--(\S{1,200})\r?\ncontent-/i.exec(text))?.[1];
}

export function redactMultipart(text: string, boundary: string, scope: Scope): string {
  const delimiter = `--${boundary}`;
  return text
    .split(delimiter)
    .map((part) => redactPart(part, scope))
    .join(delimiter);
}

function redactPart(part: string, { masker, nested }: Scope): string {
  const blankLine = /\r?\n\r?\n/.exec(part);
  if (!blankLine) return part;
  const head = part.slice(0, blankLine.index + blankLine[0].length);
  // The last line break belongs to the next delimiter.
  const content = part.slice(head.length).replace(/\r?\n$/, '');
  const name = /[;\s]name="?([^";\r\n]*)/i.exec(head)?.[1] ?? '';
  const redacted = isSecretName(name) ? masker.secret(content) : nested(content, /content-type:(.*)/i.exec(head)?.[1]);
  return head + redacted + part.slice(head.length + content.length);
}
