import type { ControlResult, RunResult, ScenarioResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Card } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { Badge, Block, Command, Prose, spaced } from '../parts/text.js';
import { titleOf } from './matrix.js';
import { RequestsAndRows, Screenshots } from './recorded.js';
import { RowDiff } from './row-diff.js';
import { Sequence } from './sequence.js';

export function Judgement({
  verdict,
  findings,
  notes,
  reason,
  log,
  ignored,
}: ControlResult & Pick<RunResult, 'ignored'>): ReactNode {
  const repairs = new Map(findings.map(({ defect, repair }) => [defect, repair]));
  return (
    <>
      {verdict === 'PASS' && <p>Everything held.</p>}
      {reason && <p className="problem">{reason}</p>}
      {findings.map((finding, place) => (
        <div key={place} className="finding">
          <p>
            <Badge word={finding.kind} tone="bad" /> <Prose text={finding.message} />
          </p>
          <RowDiff {...finding} ignored={ignored} />
        </div>
      ))}
      {[...repairs].map(([defect, repair]) => (
        <p key={defect} className="repair">
          <b>Repair ({spaced(defect)}):</b> <Prose text={repair} />
        </p>
      ))}
      {notes.map((note, place) => (
        <p key={place} className="dim">
          Note: <Prose text={note} />
        </p>
      ))}
      {log && log.length > 0 && <Block>{log.join('\n')}</Block>}
    </>
  );
}

export function Evidence({
  run: { id, ignored },
  place,
  scenario,
}: {
  run: RunResult;
  place: number;
  scenario: ScenarioResult;
}): ReactNode {
  const { verdict, rerun, timeline, readings } = scenario;
  const recorded = useQuery('runs.evidence', { id, scenario: place });
  return (
    <>
      <div className="pair">
        <Card title={titleOf(scenario)} tools={<Badge word={verdict} />}>
          <Judgement {...scenario} ignored={ignored} />
          {Object.entries(readings).map(([name, text]) => (
            <p key={name} className="dim">
              Read {name}: {text}
            </p>
          ))}
          {rerun && <Command text={rerun} />}
        </Card>
        <Card title="What happened">
          {timeline.length > 0 ? <Sequence timeline={timeline} /> : <p className="dim">No steps were recorded.</p>}
          <Loaded query={recorded}>{(recording) => <Screenshots {...recording} />}</Loaded>
        </Card>
      </div>
      <RequestsAndRows account={recorded.data?.account} />
    </>
  );
}
