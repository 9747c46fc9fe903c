import { base64Spellings, escapedSpellings } from './encodings.js';
import { StringFinder, type Found } from './string-finder.js';

const SHORTEST_DECLARED = 4;
const SHORTEST_LEARNED = 8;
const LONGEST_LEARNED = 4096;
/** Characters in one generation of learned values. Two generations are remembered. */
const GENERATION_SIZE = 128 * 1024;
/** Masking these everywhere would wipe out field names and prose, and protect nothing. */
const COMMON_WORD = /^(?:password|passphrase|required|undefined)$/i;

/** The values to mask wherever they appear: declared ones for good, learned ones while they are recent. */
export class KnownSecrets {
  readonly #declared = new Set<string>();
  #older = new Set<string>();
  #recent = new Set<string>();
  #recentSize = 0;
  /** Learned but not yet searched for. 'all' once a generation was dropped and the finder must be rebuilt. */
  #pending: string[] | 'all' = [];
  #finder = new StringFinder();

  declare(secret: string): void {
    if (secret.length < SHORTEST_DECLARED || this.#declared.has(secret)) return;
    this.#declared.add(secret);
    this.#index(secret);
  }

  /** Takes effect at the next `commit`, so that the finder stays the same during one pass over a text. */
  learn(value: string): void {
    if (value.length < SHORTEST_LEARNED || value.length > LONGEST_LEARNED) return;
    if (this.#recent.has(value) || COMMON_WORD.test(value)) return;
    if (this.#recentSize + value.length > GENERATION_SIZE) {
      [this.#older, this.#recent, this.#recentSize, this.#pending] = [this.#recent, new Set(), 0, 'all'];
    }
    // A copy, because a slice would keep the whole body that it came from in memory.
    const copy = structuredClone(value);
    this.#recent.add(copy);
    this.#recentSize += copy.length;
    if (this.#pending !== 'all' && !this.#older.has(copy)) this.#pending.push(copy);
  }

  /** Returns whether there was anything new. */
  commit(): boolean {
    if (this.#pending === 'all') {
      this.#finder = new StringFinder();
      this.#pending = [...this.#declared, ...this.#older, ...this.#recent];
    }
    const added = this.#pending.splice(0);
    for (const secret of added) this.#index(secret);
    return added.length > 0;
  }

  isIn(text: string): boolean {
    return this.#finder.isIn(text);
  }

  /** Each range is labelled with the secret that it spells. */
  find(text: string): Found[] {
    return this.#finder.find(text);
  }

  #index(secret: string): void {
    const spellings = [...escapedSpellings(secret), ...(this.#declared.has(secret) ? base64Spellings(secret) : [])];
    for (const spelling of new Set(spellings)) this.#finder.add(spelling, secret);
  }
}
