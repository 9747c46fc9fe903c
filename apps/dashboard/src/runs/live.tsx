import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Card, Heading } from '../parts/layout.js';
import { Badge, dateOf, Prose } from '../parts/text.js';
import { keyOf, Matrix, titleOf } from './matrix.js';

export type Live = PageOutput<'runs.list'>['live'][number];

const played = ({ cells }: Live): number => cells.filter(({ verdict }) => verdict).length;

export const progressOf = (live: Live): string =>
  live.cells.length === 0 ? 'Learning from clean runs…' : `Running: ${played(live)} of ${live.cells.length} scenarios`;

export function LiveRun({ live }: { live: Live }): ReactNode {
  const found = live.cells.filter(({ gist }) => gist);
  return (
    <>
      <Heading
        title={
          <>
            {live.name} <Badge word="running" />
          </>
        }
        detail={
          <>
            <span role="status">{progressOf(live)}</span> · {dateOf(live.startedAt)}
          </>
        }
      />
      <progress aria-label="Scenarios played" max={live.cells.length || 1} value={played(live)} />
      <Matrix cells={live.cells} />
      {found.length > 0 && (
        <Card title="Found so far">
          <div className="labelled">
            {found.map((cell) => (
              <div key={keyOf(cell)}>
                <Badge word={cell.verdict!} />
                <p>
                  <b>{titleOf(cell)}.</b> <Prose text={cell.gist} />
                </p>
              </div>
            ))}
          </div>
        </Card>
      )}
    </>
  );
}
