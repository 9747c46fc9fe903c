import type { PageOutput } from '@onceover/operations';
import { useContext, useState, type ReactNode } from 'react';
import { LIVE_MS, TransportContext, useAction, useQuery, useRereadOn } from '../calls.js';
import { Card, Heading, onFields } from '../parts/layout.js';
import { Loaded, Problem } from '../parts/states.js';
import { link } from '../route.js';
import { LiveRun } from '../runs/live.js';
import { Audit } from './audit.js';
import { PastRun } from './past-run.js';
import { Standing } from './standing.js';

export function Experiment({ id, query }: { id: string; query: Record<string, string> }): ReactNode {
  const { session } = query;
  const { startsApps } = useContext(TransportContext);
  const report = useQuery('experiment.report', { id, run: query.run ? Number(query.run) : undefined });
  const listed = useQuery('runs.list', { limit: 1 }, LIVE_MS).data;
  const live = listed?.live.find(({ experiment }) => experiment?.startsWith(id));
  useRereadOn(listed && (listed.runs[0]?.id ?? ''));
  const { act, isBusy, error } = useAction();
  const [exported, setExported] = useState<string>();
  function rerun(): void {
    location.assign(link('experiments', { id, session }));
    act((transport) => transport.call('experiment.run', { id }));
  }
  const exportBundle = (): void =>
    act(async (transport) => setExported((await transport.call('experiment.export', { id })).file));

  const runChoice = ({ runs, run }: PageOutput<'experiment.report'>): ReactNode => (
    <select
      aria-label="Past run"
      value={run?.number}
      onChange={({ target }) => location.assign(link('experiments', { id, session, run: target.value }))}
    >
      {Array.from({ length: runs }, (_, place) => (
        <option key={place} value={place + 1}>
          Run {place + 1} of {runs}
        </option>
      ))}
    </select>
  );
  return (
    <Loaded query={report}>
      {(state) => (
        <>
          <Heading title={state.name ?? state.id} detail={state.intent}>
            <button
              disabled={isBusy}
              onClick={() => act((transport) => transport.call('experiment.watch', { id, off: state.watched }))}
            >
              {state.watched ? 'Stop watching' : 'Watch'}
            </button>
            <button disabled={isBusy} onClick={exportBundle}>
              Export
            </button>
            {startsApps && (
              <button className="primary" disabled={isBusy || Boolean(live)} onClick={rerun}>
                {state.runs > 0 ? 'Run again' : 'Run'}
              </button>
            )}
          </Heading>
          <Problem error={error} />
          {exported && (
            <p role="status">
              The bundle is at <code>{exported}</code>
            </p>
          )}
          <Standing title="Today's source" {...state} />
          {live ? <LiveRun live={live} /> : state.run && <PastRun run={state.run} choice={runChoice(state)} />}
          <Card
            title="What the agent did"
            tools={
              <form
                className="row"
                onSubmit={onFields((fields) => location.assign(link('experiments', { ...query, id, ...fields })))}
              >
                <input
                  name="session"
                  aria-label="Hermes session"
                  placeholder="Another session id"
                  defaultValue={session}
                />
                <button>Audit</button>
              </form>
            }
          >
            <Audit id={id} session={session ?? state.run?.source.session} />
          </Card>
        </>
      )}
    </Loaded>
  );
}
