import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { stepThroughLinks } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { Badge, clockOf } from '../parts/text.js';
import { link } from '../route.js';
import { statusTone } from './inspector.js';

type Rows = PageOutput<'traces.list'>['traces'];

export function Waterfall({ traces, query }: { traces: Rows; query: Record<string, string> }): ReactNode {
  const first = Math.min(...traces.map(({ at }) => Date.parse(at)));
  const span = Math.max(1, ...traces.map(({ at, latencyMs }) => Date.parse(at) + latencyMs - first));
  return (
    <div className="waterfall" onKeyDown={stepThroughLinks}>
      <div className="trace columns" aria-hidden>
        <small>Time</small>
        <small>Method</small>
        <small>Path</small>
        <small>Status</small>
        <small className="track">{span < 1000 ? `${Math.round(span)} ms` : `${(span / 1000).toFixed(1)} s`}</small>
        <small>Took</small>
      </div>
      {traces.map(({ id, at, method, path, status, outcome, latencyMs, drifted, chaosRule, replayedFrom }) => (
        <a key={id} className="trace" href={link('traffic', { ...query, id })} aria-current={id === query.id}>
          <small>{clockOf(at)}</small>
          <b>{method}</b>
          <span className="path">
            <code>{path}</code>
            {drifted && <Badge word="drift" />}
            {chaosRule && <Badge word="chaos" />}
            {replayedFrom && <Badge word="replay" />}
          </span>
          <span>
            <Badge word={String(status || outcome)} tone={statusTone(status)} />
          </span>
          <span className="track">
            <span
              className={`bar ${statusTone(status)}`}
              style={{
                marginLeft: `${((Date.parse(at) - first) / span) * 100}%`,
                width: `${(latencyMs / span) * 100}%`,
              }}
            />
          </span>
          <small>{Math.round(latencyMs)} ms</small>
        </a>
      ))}
    </div>
  );
}

export const NoTraffic = (): ReactNode => (
  <Empty title="No traffic yet" command="onceover proxy start --target http://localhost:3000">
    Put a proxy before your service, and send requests through it.
  </Empty>
);
