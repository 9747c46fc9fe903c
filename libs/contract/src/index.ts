export * from './errors.js';
export * from './json.js';
export * from './state.js';
