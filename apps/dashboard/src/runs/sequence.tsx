import type { ScenarioResult } from '@onceover/operations';
import type { ReactNode } from 'react';

type Step = ScenarioResult['timeline'][number];
type Actor = Step['actor'];

const LANES: Actor[] = ['client', 'proxy', 'app', 'store'];
const TITLES: Record<Actor, string> = { client: 'Client', proxy: 'Proxy', app: 'App', store: 'Database' };

/** Evidence names only who acts. Where the verb shows no other party, the step stays a note on its own lane. */
const ARROWS: [from: Actor, verb: RegExp, to: Actor][] = [
  ['client', /^sends/, 'proxy'],
  ['proxy', /^(sends|lets|kills)/, 'app'],
  ['proxy', /^answers/, 'client'],
  ['app', /^answers/, 'proxy'],
];

function StepRow({ step: { at, actor, text } }: { step: Step }): ReactNode {
  const from = LANES.indexOf(actor);
  const to = LANES.indexOf(ARROWS.find(([who, verb]) => who === actor && verb.test(text))?.[2] ?? actor);
  const shape = to === from ? 'note' : to > from ? 'arrow right' : 'arrow left';
  // Each lane is two columns wide, with its line between them.
  const gridColumn = to === from ? `${from * 2 + 2} / span 2` : `${Math.min(from, to) * 2 + 3} / span 2`;
  return (
    <li>
      <small>{Math.round(at)} ms</small>
      <span className={`${shape}${actor === 'proxy' ? ' fault' : ''}`} style={{ gridColumn }}>
        <span className="unseen">{TITLES[actor]} </span>
        {actor === 'proxy' && <b>Fault: </b>}
        {text}
      </span>
    </li>
  );
}

export const Sequence = ({ timeline }: { timeline: Step[] }): ReactNode => (
  <div className="scroll" tabIndex={0}>
    <div className="sequence">
      <div className="lanes" aria-hidden>
        {LANES.map((lane) => (
          <b key={lane}>{TITLES[lane]}</b>
        ))}
      </div>
      <ol aria-label="Sequence">
        {timeline.map((step, place) => (
          <StepRow key={place} step={step} />
        ))}
      </ol>
    </div>
  </div>
);
