import type { ReactNode } from 'react';
import { LIVE_MS, useQuery } from '../calls.js';
import { Tiles } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { link, type Route } from '../route.js';
import { Chaos } from './chaos.js';
import { Contract } from './contract.js';
import { Proxies } from './proxies.js';
import { Traces } from './traces.js';

const TABS = { traces: 'Traces', proxies: 'Proxies', chaos: 'Chaos rules', contract: 'Contract' };

const counted = (page?: { total: number; totalIsExact: boolean }): string | undefined =>
  page && `${page.total.toLocaleString()}${page.totalIsExact ? '' : '+'}`;

export function Traffic({ query }: Route): ReactNode {
  const { tab = 'traces' } = query;
  const summary = useQuery('traffic.summary', {}, LIVE_MS);
  const { traces, errors, drifted, proxies, rules, lost = 0 } = summary.data ?? {};
  return (
    <div className="page">
      <Tiles
        values={{
          Traces: traces,
          Errors: counted(errors),
          Drifted: counted(drifted),
          Proxies: proxies?.length,
          'Chaos rules': rules?.filter(({ active }) => active).length,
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
      {tab === 'proxies' && <Loaded query={summary}>{(loaded) => <Proxies {...loaded} />}</Loaded>}
      {tab === 'chaos' && <Loaded query={summary}>{(loaded) => <Chaos {...loaded} />}</Loaded>}
      {tab === 'contract' && <Contract upstream={query.upstream} />}
    </div>
  );
}
