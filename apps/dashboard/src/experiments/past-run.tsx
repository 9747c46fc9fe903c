import type { PageOutput, RunResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Card, Table } from '../parts/layout.js';
import { Badge, Block, dateOf, Prose } from '../parts/text.js';
import { link } from '../route.js';
import { titleOf } from '../runs/matrix.js';

type Past = NonNullable<PageOutput<'experiment.report'>['run']>;

const DIFF_TONES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'plain' };

function Side({
  title,
  result: { id, scenarios, control, reason, verdict },
}: {
  title: string;
  result: RunResult;
}): ReactNode {
  const rows = scenarios.map((scenario, cell) => [
    <Badge word={scenario.verdict} />,
    <>
      <a href={link('runs', { id, cell })}>{titleOf(scenario)}</a>
      <p className="dim">
        <Prose text={scenario.findings[0]?.message ?? scenario.reason} />
      </p>
    </>,
  ]);
  const controlRow = [
    <Badge word={control.verdict} />,
    <>
      control
      <p className="dim">
        <Prose text={control.findings[0]?.message} />
      </p>
    </>,
  ];
  return (
    <div className="stack">
      <h4>
        {title} <Badge word={verdict} />
      </h4>
      {reason && <p className="problem">{reason}</p>}
      {rows.length > 0 && <Table columns={['Verdict', 'Scenario']} rows={[...rows, controlRow]} />}
    </div>
  );
}

export const PastRun = ({
  run: { number, status, reason, result, failure, source },
  choice,
}: {
  run: Past;
  choice?: ReactNode;
}): ReactNode => (
  <>
    <Card
      title={
        <>
          What run {number} proved then <Badge word={status} />
        </>
      }
      tools={choice}
    >
      <p className="dim">
        {dateOf(result.startedAt)} · {reason}
      </p>
      <div className="pair">
        {failure && <Side title={`Before: run ${failure.number}`} result={failure.result} />}
        <Side title={failure ? `After: run ${number}` : `Run ${number}`} result={result} />
      </div>
    </Card>
    <Card title={`Source diff at run ${number}`}>
      {source.diff ? (
        <Block>
          {source.diff.split('\n').map((line, place) => (
            <span key={place} className={`line ${DIFF_TONES[line[0]!] ?? ''}`}>{`${line}\n`}</span>
          ))}
        </Block>
      ) : (
        <p className="dim">{source.diff === null ? 'No diff was recorded.' : 'No tracked file had changed.'}</p>
      )}
      <small>
        {[
          source.base && `Against ${source.base.slice(0, 12)}`,
          source.head && `at commit ${source.head.slice(0, 12)}`,
          `fingerprint ${source.fingerprint.slice(0, 12)}`,
        ]
          .filter(Boolean)
          .join(' · ')}
      </small>
      {source.truncated && <p className="dim">The diff is cut short.</p>}
      {source.untracked.length > 0 && <p className="dim">Untracked: {source.untracked.join(', ')}</p>}
    </Card>
  </>
);
