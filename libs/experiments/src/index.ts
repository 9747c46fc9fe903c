export { RunHistory, type RunSummary } from './run-history.js';
