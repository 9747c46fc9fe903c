export type { Database } from 'better-sqlite3';
export { openStore, type StoreOptions } from './open-store.js';
export { queryBuilder } from './query-builder.js';
export { StoreError } from './store-error.js';
