import type { OperationEvent } from '../operation.js';
import { inert } from './results.js';

export interface Step {
  progress: number;
  message: string;
}

/** Turns a call's events into numbered steps. There is no total, since a run may start over with longer waits. */
export function stepsTo(report: (step: Step) => void): (event: OperationEvent) => void {
  let [progress, done, planned] = [0, 0, 0];
  const step = (message: string): void => report({ progress: ++progress, message: inert(message) });
  return (event) => {
    if (event.event === 'learning') step(`${event.name}: learning from clean runs`);
    if (event.event === 'planned') [done, planned] = [0, event.scenarios.length];
    if (event.event === 'scenario')
      step(`${event.name}: ${event.result.fault} ${event.result.verdict} (${++done} of ${planned})`);
    if (event.event === 'result') step(`${event.result.name}: ${event.result.verdict}`);
  };
}
