import type { PageOutput } from '@onceover/operations';
import { useState, type ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { onFields, stepThroughLinks } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { Badge, clockOf } from '../parts/text.js';
import { link } from '../route.js';
import { Inspector, statusTone } from './inspector.js';

const PAGE = 100;
const EVERY_MS = 120;
/** A search may read every stored body. */
const SEARCH_EVERY_MS = 1000;

type Rows = PageOutput<'traces.list'>['traces'];

function Waterfall({ traces, query }: { traces: Rows; query: Record<string, string> }): ReactNode {
  const first = Math.min(...traces.map(({ at }) => Date.parse(at)));
  const span = Math.max(1, ...traces.map(({ at, latencyMs }) => Date.parse(at) + latencyMs - first));
  return (
    <div className="waterfall" onKeyDown={stepThroughLinks}>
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

/** One page is read and drawn at a time, so the size of the store does not matter. */
export function Traces({ query }: { query: Record<string, string> }): ReactNode {
  const { id, text, status, before, drifted } = query;
  const [isPaused, setPaused] = useState(false);
  const listed = useQuery(
    'traces.list',
    { text, status, before, drifted: Boolean(drifted), limit: PAGE },
    before || isPaused ? undefined : text ? SEARCH_EVERY_MS : EVERY_MS,
  );
  const filter = (fields: Record<string, string>): void =>
    location.assign(link('traffic', { ...query, before: undefined, ...fields }));
  const empty =
    text || status || drifted || before ? (
      <Empty title="No trace matches">Loosen the filter.</Empty>
    ) : (
      <Empty title="No traffic yet" command="onceover proxy start --target http://localhost:3000">
        Put a proxy before your service, and send requests through it.
      </Empty>
    );
  return (
    <div className="pair">
      <section className="card" aria-label="Traces">
        <form className="row" onSubmit={onFields(filter)}>
          <input
            key={text}
            name="text"
            aria-label="Search"
            placeholder="Search paths, headers and bodies"
            defaultValue={text}
          />
          <select aria-label="Status" value={status ?? ''} onChange={({ target }) => filter({ status: target.value })}>
            <option value="">Any status</option>
            {['errors', '2xx', '3xx', '4xx', '5xx'].map((one) => (
              <option key={one}>{one}</option>
            ))}
          </select>
          <label>
            <input
              type="checkbox"
              checked={Boolean(drifted)}
              onChange={({ target }) => filter({ drifted: target.checked ? 'yes' : '' })}
            />{' '}
            Drifted
          </label>
          <button>Search</button>
        </form>
        <Loaded query={listed}>
          {({ traces }) => (traces.length > 0 ? <Waterfall traces={traces} query={query} /> : empty)}
        </Loaded>
        <div className="row between">
          <label>
            <input type="checkbox" checked={isPaused} onChange={({ target }) => setPaused(target.checked)} /> Pause
          </label>
          {before && <a href={link('traffic', { ...query, before: undefined })}>Back to live</a>}
          {listed.data?.next && <a href={link('traffic', { ...query, before: listed.data.next })}>Older</a>}
        </div>
      </section>
      {id && <Inspector key={id} id={id} closeTo={link('traffic', { ...query, id: undefined })} />}
    </div>
  );
}
