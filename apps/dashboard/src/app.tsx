import { useEffect, useState, type ReactNode } from 'react';
import { Agents } from './agents/agents.js';
import { Transcripts } from './agents/transcripts.js';
import { Approvals } from './approval.js';
import { Experiments } from './experiments/experiments.js';
import { Boundary } from './parts/boundary.js';
import { Empty } from './parts/states.js';
import { link, useRoute, type Route } from './route.js';
import { Runs } from './runs/runs.js';
import { Traffic } from './traffic/traffic.js';
import type { Transport } from './transport.js';

const VIEWS: { name: string; title: string; View: (route: Route) => ReactNode }[] = [
  { name: 'runs', title: 'Runs', View: Runs },
  { name: 'experiments', title: 'Experiments', View: Experiments },
  { name: 'traffic', title: 'Traffic', View: Traffic },
  { name: 'agents', title: 'Agents', View: Agents },
  { name: 'transcripts', title: 'Transcripts', View: Transcripts },
];

function ThemeChoice(): ReactNode {
  const [theme, setTheme] = useState(localStorage.getItem('theme') ?? 'system');
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={({ target }) => setTheme(target.value)}>
      <option value="system">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

export function App({ transport }: { transport: Transport }): ReactNode {
  const route = useRoute();
  const shown = VIEWS.find(({ name }) => name === route.view);
  return (
    <Approvals transport={transport}>
      <title>{`${shown?.title ?? 'Not found'} · Onceover`}</title>
      <header className="top">
        <h1>Onceover</h1>
        <nav aria-label="Views">
          {VIEWS.map(({ name, title }) => (
            <a key={name} href={link(name)} aria-current={name === route.view && 'page'}>
              {title}
            </a>
          ))}
        </nav>
        <ThemeChoice />
      </header>
      <main>
        <Boundary key={route.view}>
          {shown ? <shown.View {...route} /> : <Empty title="There is no such view">Choose one above.</Empty>}
        </Boundary>
      </main>
    </Approvals>
  );
}
