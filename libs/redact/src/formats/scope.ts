import type { Masker } from '../masker.js';

/** What a format needs to do its work. */
export interface Scope {
  masker: Masker;
  /** Redacts a value whose name is not secret. It may be a document in another format. */
  nested(text: string, contentType?: string): string;
}
