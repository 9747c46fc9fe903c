import { useState, type ReactNode } from 'react';
import { useAction, useQuery } from '../calls.js';
import { Item, onFields, Split } from '../parts/layout.js';
import { Empty, Loaded, Problem } from '../parts/states.js';
import { Badge, dateOf } from '../parts/text.js';
import { link, type Route } from '../route.js';
import { LiveRun, withProgress } from './live.js';
import type { Cell } from './matrix.js';
import { Run } from './run.js';

const StoredRun = (props: { id: string; cell?: string; start?(file: string): void }): ReactNode => (
  <Loaded query={useQuery('runs.show', { id: props.id })}>
    {(run) => (
      <Run
        run={run}
        cell={props.cell}
        tools={
          run.file && (
            <button disabled={!props.start} onClick={() => props.start!(run.file!)}>
              Run again
            </button>
          )
        }
      />
    )}
  </Loaded>
);

export function Runs({ id, query }: Route): ReactNode {
  const listed = useQuery('runs.list', {}, 200);
  const { act, isBusy, error } = useAction();
  const [live, setLive] = useState<Cell[]>();
  const start = (file: string): void =>
    act(async (transport) => {
      const run = await transport
        .call('runs.start', { case: file }, (event) => setLive((cells = []) => withProgress(cells, event)))
        .finally(() => setLive(undefined));
      if (location.hash.startsWith(link('runs'))) location.assign(link('runs', { id: run.id }));
    });
  const open = id ?? listed.data?.runs[0]?.id;
  const side = (
    <>
      <form className="row" onSubmit={onFields(({ file }) => start(file!))}>
        <input name="file" aria-label="Case file" placeholder="onceover.yaml" required />
        <button disabled={isBusy}>Run</button>
      </form>
      {listed.data?.runs.map((run) => (
        <Item
          key={run.id}
          href={link('runs', { id: run.id })}
          isOpen={run.id === open}
          title={run.name}
          detail={dateOf(run.startedAt)}
        >
          <Badge word={run.verdict} />
        </Item>
      ))}
    </>
  );
  return (
    <Split label="Runs" side={side}>
      <Problem error={error} />
      {live ? (
        <LiveRun cells={live} />
      ) : (
        <Loaded query={listed}>
          {() =>
            open ? (
              <StoredRun id={open} cell={query.cell} start={isBusy ? undefined : start} />
            ) : (
              <Empty title="No runs yet" command="onceover demo">
                Catch a duplicate order in an example shop. The run appears here when it ends.
              </Empty>
            )
          }
        </Loaded>
      )}
    </Split>
  );
}
