import { redactContent } from './formats/content.js';
import { redactHeader } from './formats/header.js';
import { redactJson } from './formats/json.js';
import { redactProse } from './formats/prose.js';
import { redactUrl } from './formats/url.js';
import type { Scope } from './formats/scope.js';
import { issuesSecrets } from './likely-secrets.js';
import { Masker } from './masker.js';
import { NUMBER_MARK } from './masks.js';
import { isSecretName } from './secret-names.js';

export interface RedactorOptions {
  /** Redactors with the same key give the same masks. Default: random. */
  key?: Uint8Array;
  /** Declared from the start, as by `learn`. */
  secrets?: string[];
  /** A value that matches is never masked or learned. */
  keep?: RegExp;
  /** A secret JSON number becomes a string. With this, the string says that it was a number. */
  markNumbers?: boolean;
}

export interface Redactor {
  /** Declares a secret of 4 or more characters. It is masked from now on, also URL-encoded, escaped and in base64. */
  learn(secret: string): void;
  /** An absolute or path-only URL: userinfo, secret query and fragment parameters, credentials in the path. */
  url(url: string): string;
  /** Credentials, cookie values and URLs in headers. Names, order and cookie attributes stay. */
  headers(headers: [string, string][]): [string, string][];
  /** JSON, a form, multipart, XML, HTML or plain text, whole or truncated, and these nested in one another. */
  body(text: string, contentType?: string): string;
  /** Like `body`. If the URL hands out credentials, as `/login` and `/tokens` do, any long random value is masked too. */
  reply(url: string, text: string, contentType?: string): string;
  /** A database cell or a variable: masked whole if its name is secret, otherwise like a body. */
  field(name: string, value: string): string;
  /** Free text such as a log: known secrets, `name=value` pairs, bearer tokens and well-known key formats. */
  text(text: string): string;
  /** Runs several redactions as one, so that a secret that a later one reveals is masked in the earlier ones too. */
  together<Result>(redact: () => Result): Result;
}

/** Formats are unpacked to this depth, which keeps the work linear. Anything deeper is treated as free text. */
const MAX_NESTING = 5;

export function createRedactor({ key, secrets = [], keep, markNumbers }: RedactorOptions = {}): Redactor {
  const masker = new Masker(key, keep);
  if (markNumbers) masker.numberMark = NUMBER_MARK;
  for (const secret of secrets) masker.declare(secret);
  const scope = scopeFor(masker, MAX_NESTING);
  const issuing = { ...scopeFor(masker, MAX_NESTING - 1), isIssuing: true };
  const body: Redactor['body'] = (text, contentType) => masker.settle(() => scope.nested(text, contentType));

  return {
    learn: (secret) => masker.declare(secret),
    url: (url) => masker.settle(() => redactUrl(url, scope)),
    headers: (headers) =>
      masker.settle(() =>
        headers.map(([name, value]) => [name, masker.unlessClean(value, () => redactHeader(name, value, scope), name)]),
      ),
    body,
    reply: (url, text, contentType) =>
      issuesSecrets(url) ? masker.settle(() => redactContent(text, contentType, issuing)) : body(text, contentType),
    together: (redact) => masker.settle(redact),
    field: (name, value) => (isSecretName(name) ? masker.settle(() => masker.secret(value)) : body(value)),
    text: (text) => masker.settle(() => (/^\s*[[{]/.test(text) ? redactJson(text, scope) : redactProse(text, masker))),
  };
}

function scopeFor(masker: Masker, depth: number): Scope {
  if (depth === 0) return { masker, nested: (text) => redactProse(text, masker) };
  const inner = scopeFor(masker, depth - 1);
  return { masker, nested: (text, contentType) => redactContent(text, contentType, inner) };
}
