export type { CaseInput, RunResult } from '@onceover/contract';
export { findBrowser } from './browser/find.js';
export { BrowserPool } from './browser/pool.js';
export type { Progress } from './progress.js';
export { gatherEvidence, runCase, unstartedEvidence, type RunOptions } from './run-case.js';
export { needsBrowser } from './run.js';
export { Scratch } from './host/scratch.js';
export { LogTail, ProcessGroup } from './host/group.js';
export { reservePort } from './host/ports.js';
