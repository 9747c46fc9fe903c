import { createHmac, randomBytes } from 'node:crypto';
import { KnownSecrets } from './known-secrets.js';
import { MASK, outsideMasks } from './masks.js';
import { Rewriter } from './rewriter.js';

const LONGEST_CLEAN = 200;
const MOST_CLEAN = 5000;
const SAYS_NOTHING = /^(?:\s*|true|false|null)$/;

/** Turns values into masks, and remembers them. The formats decide which values. */
export class Masker {
  readonly #key: Uint8Array;
  readonly #keep?: RegExp;
  readonly #known = new KnownSecrets();
  /** Valid until another secret is known. */
  readonly #clean = new Map<string, string>();
  #latest?: { value: string; mask: string };
  #isSettling = false;
  /** What follows a masked JSON number. */
  numberMark = '';

  constructor(key: Uint8Array = randomBytes(32), keep?: RegExp) {
    this.#key = key;
    this.#keep = keep;
  }

  declare(secret: string): void {
    if (!this.#stays(secret)) this.#known.declare(secret);
    this.#clean.clear();
  }

  /** Masks a value here, and wherever else it appears. */
  readonly secret = (value: string): string => {
    const masked = this.mask(value);
    if (masked !== value) this.#known.learn(value);
    return masked;
  };

  /** Masks a value here only. */
  readonly mask = (value: string): string => {
    if (this.#stays(value)) return value;
    // A value that holds a mask has been through here. What stands around the mask is syntax, or was judged then.
    return MASK.test(value) ? value : this.#maskOf(value);
  };

  maskKnown(text: string): string {
    if (!this.#known.isIn(text)) return text;
    return outsideMasks(text, (stretch) => {
      const rewriter = new Rewriter(stretch);
      for (const { start, end, label } of this.#known.find(stretch)) {
        rewriter.replace(start, end, this.#maskOf(label ?? stretch.slice(start, end)));
      }
      return rewriter.toString();
    });
  }

  /** Runs a redaction, and runs it again if it learned a secret, which may also appear earlier in the same input. */
  settle<T>(redact: () => T): T {
    if (this.#isSettling) return redact();
    this.#isSettling = true;
    try {
      const first = redact();
      if (!this.#known.commit()) return first;
      this.#clean.clear();
      return redact();
    } finally {
      this.#isSettling = false;
    }
  }

  /** Like `redact(text)`, and quick for a short text that came through unchanged before. Keys and headers repeat. */
  unlessClean(text: string, redact: (text: string, masker: Masker) => string, kind = ''): string {
    if (this.#clean.get(text) === kind) return text;
    const redacted = redact(text, this);
    if (redacted !== text || text.length > LONGEST_CLEAN) return redacted;
    if (this.#clean.size >= MOST_CLEAN) this.#clean.clear();
    // A copy, because a slice would keep the whole body that it came from in memory.
    this.#clean.set(Buffer.from(text, 'utf16le').toString('utf16le'), kind);
    return text;
  }

  #stays(value: string): boolean {
    // Unlike test(), search() ignores the position that a global pattern remembers.
    return SAYS_NOTHING.test(value) || (this.#keep !== undefined && value.search(this.#keep) !== -1);
  }

  #maskOf(value: string): string {
    // Each request of a client carries the same token.
    if (value !== this.#latest?.value) {
      const digest = createHmac('sha256', this.#key).update(value).digest('hex');
      this.#latest = { value, mask: `[secret:${digest.slice(0, 8)}]` };
    }
    return this.#latest.mask;
  }
}
