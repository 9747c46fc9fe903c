export * from './faults.js';
export * from './trigger.js';
