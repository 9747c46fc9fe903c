import { percent, through } from '../encodings.js';
import type { Masker } from '../masker.js';
import { outsideMasks } from '../masks.js';
import { OPTION, redactPairs } from './pairs.js';

// Each pattern may start only where a run of its characters starts, or else cannot fail once it has begun.
// That is what keeps them linear.

/** To the END line, or as far as a truncated key goes. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----[^]*?(?:-----END [A-Z ]{1,52}-----|$)/g;
const USERINFO = /(?<=:\/\/|^\/\/)[^\s/?#"<>]+(?=@)/g;
const BEARER_TOKEN = /(?<=\bBearer )[\w.~+/-]{8}[\w.~+/=-]*/gi;
const WELL_KNOWN = new RegExp(
  `(?<![\\w-])(?:${[
    /eyJ[\w-]{4}[\w-]*\.[\w-]+(?:\.[\w.-]*[\w-])?/, // JWT
    /(?:AKIA|ASIA)[A-Z\d]{16}\b/, // AWS
    /(?:gh[opsru]_|github_pat_|glpat-|npm_|hf_(?=[A-Za-z\d]{30}))(?=\w{0,40}[A-Z\d])[\w-]{20}[\w-]*/, // forges, registries
    /(?:[rs]k_(?:live|test)|whsec)_\w{8}\w*/, // Stripe
    /sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20}[\w-]*/, // model providers
    /xox[a-z]-[\w-]{10}[\w-]*/, // Slack
    /AIza[\w-]{35}|(?:ya29\.|GOCSPX-)[\w-]{20}[\w-]*/, // Google
    /hv[bs]\.[\w-]{24}[\w-]*/, // Vault
    /(?:shp(?:at|ca|pa|ss)|do[opr]_v1)_[\da-f]{32}[\da-f]*/, // Shopify, DigitalOcean
    /SG\.[\w-]{22}\.[\w-]{43}/, // SendGrid
    /(?:bot)?\d{8,10}:[\w-]{35}(?![\w-])/, // Telegram
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);
const SQL_PASSWORD = /(\b(?:password|identified by) ')((?:[^'\r\n]|''){1,256})(?=')/gi;
const CURL_USER = /( (?:-u|--user) ["']?[^\s:"']{1,128}:)([^\s"'$][^\s"']*)/g;
const AZURE_KEY = /(?<=\bAccountKey=)[\w+/]{20}[\w+/=]*/g;
const BASE64_JSON = /(?<![\w+/-])eyJ[\w+/-]{12}[\w+/=-]*/g;
const WEBHOOK_PATH = /(\/services\/T\w{1,20}\/B\w{1,20}\/|\/api\/webhooks\/\d{15,22}\/)([\w-]+)/g;

/** Every pattern above needs other punctuation than this, a longer word, or a telling one. */
const PLAIN_WORDS = /^(?:[A-Za-z\d]{1,15}(?:[ ,.@]{1,2}|$)){0,64}$/;
const TELLING_WORD = /eyJ|[Bb][Ee][Aa][Rr][Ee][Rr] /;
const TIMESTAMP = /^\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]{5,30})?$/;

/** Whether only a known secret could be in this text, whatever format it is taken for. Most JSON strings are plain. */
export const isPlain = (text: string): boolean =>
  PLAIN_WORDS.test(text) ? !TELLING_WORD.test(text) : TIMESTAMP.test(text);

/** Finds secrets by their look alone. Every format but JSON ends with this pass. */
export function redactProse(text: string, masker: Masker): string {
  let redacted = text;
  if (text.includes('-----BEGIN')) redacted = redacted.replace(PRIVATE_KEY, masker.secret);
  if (text.includes('@')) redacted = redacted.replace(USERINFO, (userinfo) => redactUserinfo(userinfo, masker));
  if (/[:=]/.test(text)) redacted = redactPairs(redacted, masker);
  if (text.includes('--')) redacted = redactPairs(redacted, masker, OPTION);
  const afterLabel = (_: string, label: string, value: string): string => label + masker.secret(value);
  if (text.includes(" '")) redacted = redacted.replace(SQL_PASSWORD, afterLabel);
  if (text.includes('curl ')) redacted = redacted.replace(CURL_USER, afterLabel);
  redacted = redacted
    .replace(BEARER_TOKEN, masker.secret)
    .replace(WELL_KNOWN, masker.secret)
    .replace(WEBHOOK_PATH, afterLabel);
  if (text.includes('AccountKey=')) redacted = redacted.replace(AZURE_KEY, masker.secret);
  if (text.includes('eyJ')) redacted = redacted.replace(BASE64_JSON, (encoded) => redactBase64(encoded, masker));
  return masker.maskKnown(redacted);
}

function redactBase64(encoded: string, masker: Masker): string {
  const json = Buffer.from(encoded, 'base64').toString();
  return redactPairs(json, masker) === json ? encoded : masker.secret(encoded);
}

function redactUserinfo(userinfo: string, masker: Masker): string {
  return outsideMasks(userinfo, (stretch) => {
    const [user = '', ...rest] = stretch.split(':');
    // The user is often an API key, so it is masked. It is also often "postgres", so it is not learned.
    const maskedUser = through(percent, user, masker.mask);
    return rest.length === 0 ? maskedUser : `${maskedUser}:${through(percent, rest.join(':'), masker.secret)}`;
  });
}
