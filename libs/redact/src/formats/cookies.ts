import { percent, through } from '../encodings.js';
import type { Masker } from '../masker.js';

/** Masks every value in a Cookie or Set-Cookie header. A session cookie can have any name. */
export function redactCookies(headerName: string, header: string, masker: Masker): string {
  // After the first pair, Set-Cookie has only attributes.
  const pairs = /set-?cookie/i.test(headerName) ? /^[^;]+/ : /[^;]+/g;
  return header.replace(pairs, (pair) => {
    const written = pair
      .slice(pair.indexOf('=') + 1)
      .trim()
      .replace(/^"(.*)"$/, '$1');
    const start = pair.lastIndexOf(written);
    return pair.slice(0, start) + through(percent, written, masker.secret) + pair.slice(start + written.length);
  });
}
