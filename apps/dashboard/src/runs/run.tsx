import type { RunResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Card, Heading } from '../parts/layout.js';
import { Badge, Block, dateOf, Prose, spaced } from '../parts/text.js';
import { link } from '../route.js';
import { Evidence, Judgement } from './evidence.js';
import { Matrix } from './matrix.js';

/** The first finding. A failed control is shown above the scenarios, so it needs no place here. */
function firstToOpen({ scenarios }: RunResult): number {
  const verdicts = scenarios.map(({ verdict }) => verdict);
  return (['FAIL', 'ERROR', 'INVALID'] as const).map((one) => verdicts.indexOf(one)).find((place) => place >= 0) ?? 0;
}

function contextOf(run: RunResult): string[] {
  return [
    ...run.notApplicable.map(({ fault, write, reason }) => `Not applicable: ${spaced(fault)} on ${write}: ${reason}`),
    ...run.ignored.map(({ what, why }) => `Left out of the comparison: ${what} (${why})`),
    ...run.stores
      .filter(({ trustsApp }) => trustsApp)
      .map(({ name }) => `Read over HTTP, so trusting the app: ${name}`),
    ...run.blockedHosts.map((host) => `Blocked host: ${host}`),
  ];
}

export function Run({ run, cell, tools }: { run: RunResult; cell?: string; tools?: ReactNode }): ReactNode {
  const { id, scenarios } = run;
  const open = cell && scenarios[Number(cell)] ? Number(cell) : firstToOpen(run);
  const passed = scenarios.filter(({ verdict }) => verdict === 'PASS').length;
  const context = contextOf(run);
  const control = run.effect.length + scenarios.length > 0 && (
    <Card title="Control, with no fault" tools={<Badge word={run.control.verdict} />}>
      <Judgement {...run.control} ignored={run.ignored} />
    </Card>
  );
  const controlFailed = run.control.verdict === 'FAIL';
  return (
    <>
      <Heading
        title={
          <>
            {run.name} <Badge word={run.verdict} />
          </>
        }
        detail={
          <>
            {run.effect.length > 0 && <Prose text={`One action ${run.effect.join(', ')} · `} />}
            {passed} of {scenarios.length} passed · {(run.durationMs / 1000).toFixed(1)} s · {dateOf(run.startedAt)}
          </>
        }
      >
        {tools}
      </Heading>
      {run.reason && <p className="problem">{run.reason}</p>}
      {run.log && run.log.length > 0 && <Block>{run.log.join('\n')}</Block>}
      {controlFailed && control}
      <Matrix
        cells={scenarios}
        notApplicable={run.notApplicable}
        open={open}
        linkTo={(place) => link('runs', { id, cell: place })}
      />
      {scenarios[open] && <Evidence run={run} place={open} scenario={scenarios[open]} />}
      {!controlFailed && control}
      {context.length > 0 && (
        <Card title="Not judged">
          <div>
            {context.map((line, place) => (
              <p key={place} className="dim">
                {line}
              </p>
            ))}
          </div>
        </Card>
      )}
      <small>
        Run {id}, judged by rules version {run.rules}
      </small>
    </>
  );
}
