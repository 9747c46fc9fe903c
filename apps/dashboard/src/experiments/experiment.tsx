import type { PageOutput } from '@onceover/operations';
import { useState, type ReactNode } from 'react';
import { useAction, useQuery } from '../calls.js';
import { Card, onFields } from '../parts/layout.js';
import { Loaded, Problem } from '../parts/states.js';
import { Badge, Prose } from '../parts/text.js';
import { link } from '../route.js';
import { LiveRun, withProgress } from '../runs/live.js';
import type { Cell } from '../runs/matrix.js';
import { Audit } from './audit.js';
import { PastRun } from './past-run.js';

export function Experiment({ id, query }: { id: string; query: Record<string, string> }): ReactNode {
  const { session } = query;
  const report = useQuery('experiment.report', { id, run: query.run ? Number(query.run) : undefined });
  const { act, isBusy, error } = useAction();
  const [live, setLive] = useState<Cell[]>();
  const [exported, setExported] = useState<string>();
  const rerun = (): void =>
    act(async (transport) => {
      await transport
        .call('experiment.run', { id }, (event) => setLive((cells = []) => withProgress(cells, event)))
        .finally(() => setLive(undefined));
      if (location.hash.includes(id)) location.assign(link('experiments', { id, session }));
    });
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
          <div className="row between">
            <div>
              <h2>{state.name ?? state.id}</h2>
              <p className="dim">{state.intent}</p>
            </div>
            <div className="row">
              <button
                disabled={isBusy}
                onClick={() => act((transport) => transport.call('experiment.watch', { id, off: state.watched }))}
              >
                {state.watched ? 'Stop watching' : 'Watch'}
              </button>
              <button disabled={isBusy} onClick={exportBundle}>
                Export
              </button>
              <button className="primary" disabled={isBusy} onClick={rerun}>
                {state.runs > 0 ? 'Run again' : 'Run'}
              </button>
            </div>
          </div>
          <Problem error={error} />
          {exported && (
            <p role="status">
              The bundle is at <code>{exported}</code>
            </p>
          )}
          <Card
            title={
              <>
                Today&apos;s source <Badge word={state.status} />
              </>
            }
          >
            <p>
              <Prose text={state.reason} />
            </p>
          </Card>
          {live ? <LiveRun cells={live} /> : state.run && <PastRun run={state.run} choice={runChoice(state)} />}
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
                  placeholder="Hermes session id"
                  defaultValue={session}
                />
                <button>Audit</button>
              </form>
            }
          >
            {session ? (
              <Audit id={id} session={session} />
            ) : (
              <p className="dim">Name a conversation to set its edits and commands against the stored runs.</p>
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}
