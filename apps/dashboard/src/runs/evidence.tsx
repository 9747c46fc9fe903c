import type { ControlResult, RunResult, ScenarioResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Card } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { Badge, Block, Command, Prose, spaced } from '../parts/text.js';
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

const Screenshots = (input: { id: string; scenario: number }): ReactNode => (
  <Loaded query={useQuery('runs.screenshots', input)}>
    {(screenshots) => (
      <div className="shots">
        {screenshots.map(({ name, data }, place) => (
          <figure key={place}>
            {data ? <img src={`data:image/jpeg;base64,${data}`} alt={`The page: ${name}`} /> : 'The file has gone.'}
            <figcaption className="row between">
              {name}
              {data && (
                <label>
                  <input type="checkbox" /> Enlarge
                </label>
              )}
            </figcaption>
          </figure>
        ))}
      </div>
    )}
  </Loaded>
);

export function Evidence({
  run: { id, ignored },
  place,
  scenario,
}: {
  run: RunResult;
  place: number;
  scenario: ScenarioResult;
}): ReactNode {
  const { fault, write, point, verdict, rerun, timeline, readings } = scenario;
  return (
    <div className="pair">
      <Card title={`${spaced(fault)} on ${write.label}${point ? ` at ${point}` : ''}`} tools={<Badge word={verdict} />}>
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
        {scenario.screenshots.length > 0 && <Screenshots id={id} scenario={place} />}
      </Card>
    </div>
  );
}
