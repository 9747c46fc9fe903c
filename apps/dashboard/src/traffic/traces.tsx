import { useState, type ReactNode } from 'react';
import { LIVE_MS, useQuery } from '../calls.js';
import { onFields } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { link } from '../route.js';
import { Inspector } from './inspector.js';
import { NoTraffic, Waterfall } from './waterfall.js';

const PAGE = 100;
/** A search may read every stored body. */
const SEARCH_EVERY_MS = 1000;

/** One page is read and drawn at a time, so the size of the store does not matter. */
export function Traces({ query }: { query: Record<string, string> }): ReactNode {
  const { id, text, status, before, drifted } = query;
  const [isPaused, setPaused] = useState(false);
  const listed = useQuery(
    'traces.list',
    { text, status, before, drifted: Boolean(drifted), limit: PAGE },
    before || isPaused ? undefined : text ? SEARCH_EVERY_MS : LIVE_MS,
  );
  const filter = (fields: Record<string, string>): void =>
    location.assign(link('traffic', { ...query, before: undefined, ...fields }));
  const empty =
    text || status || drifted || before ? <Empty title="No trace matches">Loosen the filter.</Empty> : <NoTraffic />;
  return (
    <div className="pair traces">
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
      {id && <Inspector key={id} id={id} tools={<a href={link('traffic', { ...query, id: undefined })}>Close</a>} />}
    </div>
  );
}
