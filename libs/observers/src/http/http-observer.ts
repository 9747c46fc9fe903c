import { OnceoverError, parseJson } from '@onceover/contract';
import { observeTables } from '../json-observer.js';
import { jsonTables, type JsonTables } from '../json-tables.js';
import type { Observer } from '../observer.js';

interface HttpObserverOptions {
  /** Fetches the JSON text of the app's state. */
  read(): Promise<string>;
  /** The table name for a top-level list, or for the scalars outside every list. */
  name: string;
}

/** Watches an app through an endpoint that returns its state as JSON. */
export function observeHttp(options: HttpObserverOptions): Observer {
  let latest: { text: string; tables: JsonTables } | undefined;
  const read = async (): Promise<JsonTables> => {
    const text = await options.read();
    if (text !== latest?.text) latest = { text, tables: parseTables(text, options.name) };
    return latest.tables;
  };
  return observeTables(read, () => undefined);
}

function parseTables(text: string, name: string): JsonTables {
  const document = parseJson(text);
  if (document !== undefined) return jsonTables(document, name);
  // The text may hold secrets, so it is described and not quoted.
  const found = text.trim() === '' ? 'an empty body' : /^\s*</.test(text) ? 'HTML or XML' : 'text that is not JSON';
  throw new OnceoverError(
    'store_unreadable',
    `Reading ${name} gave ${found}. Use a URL that returns the saved records as JSON, and check that it needs no login.`,
  );
}
