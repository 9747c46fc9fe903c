import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Tiles } from '../parts/layout.js';
import { Problem } from '../parts/states.js';
import { link, type Route } from '../route.js';
import { Chaos } from './chaos.js';
import { Contract } from './contract.js';
import { Proxies } from './proxies.js';
import { Traces } from './traces.js';

const TABS = { traces: 'Traces', proxies: 'Proxies', chaos: 'Chaos rules', contract: 'Contract' };
const COUNT_EVERY_MS = 1000;

const counted = (page?: { total: number; totalIsExact: boolean }): string | undefined =>
  page && `${page.total.toLocaleString()}${page.totalIsExact ? '' : '+'}`;

export function Traffic({ query }: Route): ReactNode {
  const { tab = 'traces' } = query;
  const status = useQuery('proxy.status', {}, COUNT_EVERY_MS);
  const errors = useQuery('traces.list', { status: 'errors', limit: 1 }, COUNT_EVERY_MS);
  const drifted = useQuery('traces.list', { drifted: true, limit: 1 }, COUNT_EVERY_MS);
  const { traces, proxies, activeRules, lost = 0 } = status.data ?? {};
  return (
    <div className="page">
      <Tiles
        values={{
          Traces: traces,
          Errors: counted(errors.data),
          Drifted: counted(drifted.data),
          Proxies: proxies?.length,
          'Chaos rules': activeRules,
        }}
      />
      {lost > 0 && <p className="problem">{lost} exchanges could not be recorded.</p>}
      <nav className="tabs" aria-label="Traffic">
        {Object.entries(TABS).map(([name, title]) => (
          <a key={name} href={link('traffic', { tab: name })} aria-current={name === tab && 'page'}>
            {title}
          </a>
        ))}
      </nav>
      {tab === 'traces' && <Traces query={query} />}
      {tab === 'proxies' && (status.error ? <Problem error={status.error} /> : <Proxies proxies={proxies ?? []} />)}
      {tab === 'chaos' && <Chaos />}
      {tab === 'contract' && <Contract upstream={query.upstream} />}
    </div>
  );
}
