export type { Gate, Gates } from './gates.js';
export { observeHttp } from './http/http-observer.js';
export type { Observer, SqlObserver } from './observer.js';
export { createScratchDatabase, observeFiles, observeServer, type ServerKind } from './server/pending.js';
export { observeSqlite } from './sqlite/sqlite-observer.js';
