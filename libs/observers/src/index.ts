export { observeFiles } from './files/file-observer.js';
export type { Gate, Gates } from './gates.js';
export { observeHttp } from './http/http-observer.js';
export type { Observer, SqlObserver } from './observer.js';
export { openObserver, type OpenObserver, type Place } from './open-observer.js';
export { createScratchDatabase, observeServer, type ScratchDatabase, type ServerKind } from './server/index.js';
export { observeSqlite } from './sqlite/sqlite-observer.js';
