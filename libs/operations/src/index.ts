export { cellText, OnceoverError } from '@onceover/contract';
export type { ControlResult, Finding, Row, RunResult, ScenarioResult, Verdict } from '@onceover/contract';
export { invoke, type Caller, type Context, type Operation, type OperationEvent } from './operation.js';
export { describeParameters, type Parameter } from './parameters.js';
export { OPERATIONS, type OperationName, type OutputOf } from './table.js';
