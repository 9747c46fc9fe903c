import type { Finding } from '@onceover/contract';

/** A finding that has not been given its defect and repair yet. */
export type Observation = Omit<Finding, 'defect' | 'repair'>;

export interface Assessment {
  observations: Observation[];
  notes: string[];
}

export const combine = (parts: Assessment[]): Assessment => ({
  observations: parts.flatMap(({ observations }) => observations),
  notes: [...new Set(parts.flatMap(({ notes }) => notes))],
});

export const observed = (observation: Observation): Assessment => ({ observations: [observation], notes: [] });

export const noted = (note: string): Assessment => ({ observations: [], notes: [note] });

export const NOTHING: Assessment = { observations: [], notes: [] };
