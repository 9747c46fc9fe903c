/** Words that say which copy or form of a value this is: `password_confirmation`, `token_hash`. */
const QUALIFIER =
  /^(?:\d+|again|base|b64|confirm|confirmation|current|digest|enc|encrypted|first|hash|hashed|header|hex|input|new|old|pem|plain|plaintext|raw|repeat|salt|second|string|text|v|value)$/;

/** Matched against the words run together, since `PGPASSWORD` and `csrfmiddlewaretoken` have no word breaks. */
const SECRET_ENDING = new RegExp(
  `(?:${[
    'passwords?|passwd|passphrase|passcode|secrets?|credentials?|authorization|cookies?',
    'mnemonic|(?:recovery|seed)phrase|securityanswer|(?:client|jwt)assertion|samlresponse',
    'token(?:hint)?|(?:access|api|auth|refresh)tokens',
    '(?:access|admin|api|app|application|auth|consumer|encryption|license|master|private|secret)keys?',
    '(?:session|shared|signing|subscription|unseal)keys?',
    'sess(?:ion)?id',
    '(?:card|cc)(?:number|num|no)|creditcard',
    '(?:2fa|auth|authorization|backup|mfa|oob|otp|pin|recovery|reset|security|verification)codes?|codeverifier',
    '(?:admin|auth|db|mail|new|old|root|smtp|user)pass|^pass',
  ].join('|')})$`,
);

/** Too short to look for inside a word: `spin`, `oauth`. */
const SECRET_WORD = /^(?:auth|bearer|csrf|cvc|cvv|[ht]?otp|jwt|pin|pw|pwd|sid|ssn|xsrf)$/;

/** Flags about a secret, and tokens that only identify a request or a page of results. */
const HARMLESS = /^(?:has|is|requires?|show|use) |\b(?:allow credentials|(?:continuation|idempotency|page) token)$/;

const LONGEST_NAME = 100;
/** Traffic repeats the same few names. */
const judged = new Map<string, boolean>();

/** Whether a field, column, header or variable with this name holds a secret. What counts is how the name ends. */
export function isSecretName(name: string): boolean {
  if (name.length > LONGEST_NAME) return judgeName(name);
  let isSecret = judged.get(name);
  if (isSecret === undefined) {
    if (judged.size >= 10_000) judged.clear();
    // A copy, because a slice would keep the whole body that it came from in memory.
    judged.set(structuredClone(name), (isSecret = judgeName(name)));
  }
  return isSecret;
}

export const wordsOf = (name: string): string[] =>
  name
    .slice(-LONGEST_NAME)
    .match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g)
    ?.map((word) => word.toLowerCase()) ?? [];

function judgeName(name: string): boolean {
  const words = wordsOf(name);
  while (words.length > 1 && QUALIFIER.test(words.at(-1)!)) words.pop();
  return (
    (SECRET_ENDING.test(words.join('')) || SECRET_WORD.test(words.at(-1) ?? '')) && !HARMLESS.test(words.join(' '))
  );
}

/** In a URL or a header a signature is a credential too. In a form or a row it is as likely the end of an email. */
export function isCredentialName(name: string): boolean {
  return isSecretName(name) || /(?:^|[-_])(?:sig|signature|hmac)(?:-\w{1,8})?$|^(?:x-)?authentication$/i.test(name);
}
