import type { ReactNode } from 'react';
import { Agents } from './agents/agents.js';
import { Transcripts } from './agents/transcripts.js';
import { Experiments } from './experiments/experiments.js';
import { Boundary } from './parts/boundary.js';
import { Empty } from './parts/states.js';
import { link, useRoute, type Route } from './route.js';
import { Runs } from './runs/runs.js';
import { Traffic } from './traffic/traffic.js';

export const VIEWS: { name: string; title: string; View: (route: Route) => ReactNode }[] = [
  { name: 'runs', title: 'Runs', View: Runs },
  { name: 'experiments', title: 'Experiments', View: Experiments },
  { name: 'traffic', title: 'Traffic', View: Traffic },
  { name: 'agents', title: 'Agents', View: Agents },
  { name: 'transcripts', title: 'Transcripts', View: Transcripts },
];

/** A guest leaves the title, the first heading and the landmarks to its host. */
export function App({ isGuest, tools }: { isGuest?: boolean; tools?: ReactNode }): ReactNode {
  const route = useRoute();
  const shown = route.view ? VIEWS.find(({ name }) => name === route.view) : VIEWS[0];
  const [Header, Main] = isGuest ? (['div', 'div'] as const) : (['header', 'main'] as const);
  return (
    <>
      {!isGuest && <title>{`${shown?.title ?? 'Not found'} · Onceover`}</title>}
      <Header className="top">
        {!isGuest && <h1>Onceover</h1>}
        <nav aria-label="Views">
          {VIEWS.map((view) => (
            <a key={view.name} href={link(view.name)} aria-current={view === shown && 'page'}>
              {view.title}
            </a>
          ))}
        </nav>
        {tools}
      </Header>
      <Main className="view">
        <Boundary key={shown?.name}>
          {shown ? <shown.View {...route} /> : <Empty title="There is no such view">Choose one above.</Empty>}
        </Boundary>
      </Main>
    </>
  );
}
