import type { ReactNode } from 'react';
import { LIVE_MS, useQuery } from '../calls.js';
import { Loaded, Problem } from '../parts/states.js';
import { link } from '../route.js';
import { Inspector } from '../traffic/inspector.js';
import { NoTraffic, Waterfall } from '../traffic/waterfall.js';

/** The chip is on every screen of Desktop, so it asks seldom. */
const CHIP_EVERY_MS = 2000;

export const TrafficPane = (): ReactNode => (
  <div className="view">
    <Loaded query={useQuery('traces.list', { limit: 50 }, LIVE_MS)}>
      {({ traces }) => (traces.length > 0 ? <Waterfall traces={traces} query={{}} /> : <NoTraffic />)}
    </Loaded>
  </div>
);

export function StatusChip(): ReactNode {
  const { data, error } = useQuery('traffic.summary', {}, CHIP_EVERY_MS);
  const chaos = data?.rules.filter(({ active }) => active).length;
  const states = [
    error && 'unreachable',
    data?.proxies.length && 'recording',
    data?.traces && `${data.traces.toLocaleString()} traced`,
    data?.drifted.total && `${data.drifted.total.toLocaleString()} drifted`,
    chaos && 'chaos on',
  ].filter(Boolean);
  const tone = error ? 'bad' : chaos || data?.drifted.total ? 'warn' : 'plain';
  return (
    <a className={`badge ${tone}`} href={link('traffic')} title={error?.message}>
      {['Onceover', ...states].join(' · ')}
    </a>
  );
}

/** The id is a model's text. */
export const TraceCard = ({ id = '' }: { id?: string }): ReactNode =>
  /^[\w-]{1,64}$/.test(id) ? (
    <Inspector key={id} id={id} isBrief tools={<a href={link('traffic', { id })}>Open</a>} />
  ) : (
    <Problem error={new Error('This card names no trace.')} />
  );
