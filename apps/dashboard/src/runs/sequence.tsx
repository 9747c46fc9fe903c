import type { ScenarioResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Prose } from '../parts/text.js';

type Step = ScenarioResult['timeline'][number];
type Actor = Step['actor'];

const LANES: Actor[] = ['client', 'proxy', 'app', 'store'];
const TITLES: Record<Actor, string> = { client: 'Client', proxy: 'Proxy', app: 'App', store: 'Database' };

/** A round trip is two arrows. */
function legsOf(step: Step): Step[] {
  const { at, actor, to, roundTrip } = step;
  if (!to || !roundTrip) return [step];
  return [
    { at, actor, to, text: `sends ${roundTrip.request} again` },
    { at: NaN, actor: to, to: actor, text: `answers ${roundTrip.status}` },
  ];
}

function StepRow({
  step: { at, actor, to = actor, isLost, isFault = actor === 'proxy', text },
}: {
  step: Step;
}): ReactNode {
  const [start, end] = [LANES.indexOf(actor), LANES.indexOf(to)];
  const shape = start === end ? 'note' : `arrow ${end > start ? 'right' : 'left'}`;
  // Each lane is two columns wide, with its line between them.
  const gridColumn =
    start === end ? `${start * 2 + 2} / span 2` : `${Math.min(start, end) * 2 + 3} / span ${Math.abs(end - start) * 2}`;
  return (
    <li className={isFault ? 'fault' : undefined}>
      <small>{!Number.isNaN(at) && `${Math.round(at)} ms`}</small>
      <span className={`${shape}${isLost ? ' lost' : ''}`} style={{ gridColumn }}>
        <span className="unseen">{`${TITLES[actor]}${start === end ? '' : `, to ${TITLES[to]},`} `}</span>
        <span className="label">
          {isFault && <b>Fault: </b>}
          <Prose text={text} />
        </span>
      </span>
    </li>
  );
}

export const Sequence = ({ timeline }: { timeline: Step[] }): ReactNode => (
  <div className="sequence">
    <div className="lanes" aria-hidden>
      {LANES.map((lane) => (
        <b key={lane}>{TITLES[lane]}</b>
      ))}
    </div>
    <ol aria-label="Sequence">
      {timeline.flatMap(legsOf).map((step, place) => (
        <StepRow key={place} step={step} />
      ))}
    </ol>
  </div>
);
