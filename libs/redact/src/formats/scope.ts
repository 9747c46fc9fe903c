import type { Masker } from '../masker.js';

/** What a format needs to do its work. */
export interface Scope {
  masker: Masker;
  /** The document is a reply that hands out a credential. */
  isIssuing?: boolean;
  /** Redacts a value whose name is not secret. It may be a document in another format. */
  nested(text: string, contentType?: string): string;
}
