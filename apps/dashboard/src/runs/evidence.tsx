import type { ControlResult, ScenarioResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Card } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { Badge, Block, Command, spaced } from '../parts/text.js';
import { RowDiff } from './row-diff.js';
import { Sequence } from './sequence.js';

export function Judgement({ verdict, findings, notes, reason, log }: ControlResult): ReactNode {
  const repairs = new Map(findings.map(({ defect, repair }) => [defect, repair]));
  return (
    <>
      {verdict === 'PASS' && <p>Everything held.</p>}
      {reason && <p className="problem">{reason}</p>}
      {findings.map((finding, place) => (
        <div key={place} className="finding">
          <p>
            <Badge word={finding.kind} tone="bad" /> {finding.message}
          </p>
          <RowDiff {...finding} />
        </div>
      ))}
      {[...repairs].map(([defect, repair]) => (
        <p key={defect} className="repair">
          <b>Repair ({spaced(defect)}):</b> {repair}
        </p>
      ))}
      {notes.map((note, place) => (
        <p key={place} className="dim">
          Note: {note}
        </p>
      ))}
      {log && log.length > 0 && <Block>{log.join('\n')}</Block>}
    </>
  );
}

const Screenshots = (input: { id: string; scenario: number }): ReactNode => (
  <Loaded query={useQuery('runs.screenshots', input)}>
    {(screenshots) => (
      <div className="shots">
        {screenshots.map(({ name, data }, place) => (
          <figure key={place}>
            {data ? <img src={`data:image/jpeg;base64,${data}`} alt={`The page: ${name}`} /> : 'The file has gone.'}
            <figcaption>{name}</figcaption>
          </figure>
        ))}
      </div>
    )}
  </Loaded>
);

export function Evidence({ id, place, scenario }: { id: string; place: number; scenario: ScenarioResult }): ReactNode {
  const { fault, write, point, verdict, rerun, timeline, readings } = scenario;
  return (
    <div className="pair">
      <Card title={`${spaced(fault)} on ${write.label}${point ? ` at ${point}` : ''}`} tools={<Badge word={verdict} />}>
        <Judgement {...scenario} />
        {Object.entries(readings).map(([name, text]) => (
          <p key={name} className="dim">
            Read {name}: {text}
          </p>
        ))}
        {rerun && <Command text={rerun} />}
      </Card>
      <Card title="What happened">
        {timeline.length > 0 ? <Sequence timeline={timeline} /> : <p className="dim">No steps were recorded.</p>}
        {scenario.screenshots.length > 0 && <Screenshots id={id} scenario={place} />}
      </Card>
    </div>
  );
}
