import type { OperationEvent } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Matrix, type Cell } from './matrix.js';

const keyOf = ({ fault, write, point }: Cell): string => JSON.stringify([fault, write.number, point]);

export function withProgress(cells: Cell[], event: OperationEvent): Cell[] {
  if (event.event === 'learning') return [];
  if (event.event === 'planned')
    return [...cells, ...event.scenarios.filter((one) => !cells.map(keyOf).includes(keyOf(one)))];
  if (event.event !== 'scenario') return cells;
  const place = cells.map(keyOf).indexOf(keyOf(event.result));
  return place < 0 ? [...cells, event.result] : cells.with(place, event.result);
}

export const LiveRun = ({ cells }: { cells: Cell[] }): ReactNode => (
  <>
    <h2 role="status">
      {cells.length === 0
        ? 'Learning from clean runs…'
        : `Running: ${cells.filter(({ verdict }) => verdict).length} of ${cells.length} scenarios`}
    </h2>
    <Matrix cells={cells} />
  </>
);
