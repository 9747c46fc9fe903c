export { observeHttp } from './http/http-observer.js';
export type { Observer } from './observer.js';
export { observeSqlite } from './sqlite/sqlite-observer.js';
