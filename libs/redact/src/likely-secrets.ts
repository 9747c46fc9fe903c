import { isCredentialName, wordsOf } from './secret-names.js';

// Names such as `code` and `session` hold a secret in one API and a plain word in the next. The value decides.

const DOUBTFUL_FIELD = /^(?:access|(?:device_?)?code|refresh|session|ticket|tokens)$/i;
const DOUBTFUL_PARAMETER = /(?:^| )(?:app ?id|code|key|nonce|pass|session|ticket|tokens)$/;
const IDENTIFYING_KEY =
  /(?:cache|dedup\w*|idempoten\w+|intent|object|operation|partition|public|request|routing|socket|surrogate) key$/;

/** Record ids are random too, but those in use are shorter than this, or are UUIDs. */
const SHORTEST_TOKEN = 32;
const TOKEN_ALPHABET = /^[\w+/=.|~:-]{20,4096}$/;
const RECORD_ID = /^(?:[\da-f]{24}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$|:\/\//i;

/** Random text has a long unbroken run, or changes between capitals, small letters and digits more often than words do. */
export function looksGenerated(value: string): boolean {
  if (!TOKEN_ALPHABET.test(value) || RECORD_ID.test(value) || !/[a-z]{2}|[a-z]\d+[a-z]/i.test(value)) return false;
  return (
    /(?=[a-z]{0,19}\d)[a-z\d]{20}/i.test(value) || value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)!.length * 3 > value.length
  );
}

export const looksLikeToken = (value: string): boolean => value.length >= SHORTEST_TOKEN && looksGenerated(value);

/** A field of a document, whose name alone is not secret. */
export const isLikelySecretField = (name: string, value: string): boolean =>
  value.length >= SHORTEST_TOKEN && DOUBTFUL_FIELD.test(name) && looksGenerated(value);

/** A query parameter or a header. */
export function isCredential(name: string, value: string): boolean {
  if (isCredentialName(name)) return true;
  if (value.length < 20) return false;
  const words = wordsOf(name).join(' ');
  return DOUBTFUL_PARAMETER.test(words) && !IDENTIFYING_KEY.test(words) && looksGenerated(value);
}

const ISSUING_PATH =
  /^[^?#]*[/_-](?:(?:api)?keys?|auth|authenticate|credentials?|login|registration|secrets?|sessions?|sign[-_]?(?:in|up)|tokens?)(?:\/[^/?#]*)?\/?(?:$|[?#])/i;

/** Whether a reply from this URL is likely to hand out a credential, under whatever name. */
export const issuesSecrets = (url: string): boolean => ISSUING_PATH.test(url);
