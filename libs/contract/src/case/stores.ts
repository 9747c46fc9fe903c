import * as v from 'valibot';
import { filledText, keyed, location, mapping } from './fields.js';

/**
 * Each kind of store that `state:` can name, and how a case locates it: by a `path` from the case's folder, by the URL
 * of a database `server`, or by an `endpoint` of the app.
 */
const STORE_KINDS = {
  sqlite: 'path',
  postgres: 'server',
  mysql: 'server',
  file: 'path',
  http: 'endpoint',
} as const;
export type StoreKind = keyof typeof STORE_KINDS;
export type Locator = (typeof STORE_KINDS)[StoreKind];

const isStoreKind = (key: string): key is StoreKind => Object.hasOwn(STORE_KINDS, key);

/** How the value under a key of a case is located, if that key names a kind of store. */
export const locatorOf = (key: string): Locator | undefined => (isStoreKind(key) ? STORE_KINDS[key] : undefined);

type OneKind<Text> = { [Kind in StoreKind]: Record<Kind, Text> }[StoreKind] & { name?: Text };
export type StoreSpec = OneKind<string>;

const variants = Object.entries(STORE_KINDS).map(([kind, locator]) => [
  kind,
  mapping({ [kind]: locator === 'endpoint' ? location : filledText, name: v.optional(filledText) }),
]);

export const StoreSchema = keyed(Object.fromEntries(variants), 'store') as v.GenericSchema<
  OneKind<v.InferInput<typeof filledText>>,
  StoreSpec
>;

export function locateStore(spec: StoreSpec): { kind: StoreKind; locator: Locator; location: string } {
  const kind = Object.keys(spec).find(isStoreKind)!;
  return { kind, locator: STORE_KINDS[kind], location: (spec as Record<StoreKind, string>)[kind] };
}
