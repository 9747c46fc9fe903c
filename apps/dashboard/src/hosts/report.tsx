import type { PageInput, ReportData, RunResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { AuditTimeline } from '../experiments/audit.js';
import { PastRun } from '../experiments/past-run.js';
import { Standing } from '../experiments/standing.js';
import { Frame } from '../frame.js';
import { Card, Heading } from '../parts/layout.js';
import { link, useRoute } from '../route.js';
import { Run } from '../runs/run.js';
import { transportOver } from '../transport.js';

const data = JSON.parse(document.getElementById('report')!.textContent) as ReportData;
const experiment = 'experiment' in data ? data.experiment : undefined;
const runs: (RunResult | undefined)[] =
  'run' in data ? [data.run] : [data.experiment.run?.result, data.experiment.run?.failure?.result];

/** A run's view asks for nothing but its evidence. */
const transport = transportOver({
  startsApps: false,
  unreachable: () => 'The report does not hold this.',
  async send(_, input) {
    const { id, scenario } = input as PageInput<'runs.evidence'>;
    return { output: data.evidence[id]![scenario] };
  },
});

const Proof = (state: NonNullable<typeof experiment>): ReactNode => (
  <>
    <Heading title={state.name ?? state.id} detail={[state.intent, state.id].filter(Boolean).join(' · ')} />
    <Standing title="The source when this was written" {...state} />
    {state.run && <PastRun run={state.run} />}
    {state.conversation && (
      <Card title={`What the agent did in ${state.conversation.session}`}>
        <AuditTimeline {...state.conversation} />
      </Card>
    )}
  </>
);

function Report(): ReactNode {
  const { id, query } = useRoute();
  const run = experiment ? runs.find((one) => one && one.id === id) : runs[0];
  return (
    <Frame transport={transport} theme="system" fit="document">
      <header className="top">
        <h1>Onceover</h1>
        <nav aria-label="Views">
          <a href={link('report')} aria-current={!(experiment && run) && 'page'}>
            {experiment ? 'Experiment' : 'Run'} report
          </a>
        </nav>
      </header>
      <main className="view">
        <div className="page">
          {run ? <Run run={run} cell={query.cell} /> : experiment && <Proof {...experiment} />}
        </div>
      </main>
    </Frame>
  );
}

document.body.style.margin = '0';
createRoot(document.getElementById('root')!).render(<Report />);
