import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Card } from '../parts/layout.js';
import { Badge, dateOf } from '../parts/text.js';
import { BeforeAfter } from './before-after.js';
import { SourceDiff } from './source-diff.js';

type Past = NonNullable<PageOutput<'experiment.report'>['run']>;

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
      <BeforeAfter
        sides={
          failure
            ? [
                { title: `Before: run ${failure.number}`, result: failure.result },
                { title: `After: run ${number}`, result },
              ]
            : [{ title: `Run ${number}`, result }]
        }
      />
    </Card>
    <Card title={`Source diff at run ${number}`}>
      {source.diff ? (
        <SourceDiff diff={source.diff} />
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
