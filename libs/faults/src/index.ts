export * from './chaos.js';
export * from './faults.js';
export * from './trigger.js';
