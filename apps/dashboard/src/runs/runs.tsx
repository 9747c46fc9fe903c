import { useContext, type ReactNode } from 'react';
import { LIVE_MS, TransportContext, useAction, useQuery } from '../calls.js';
import { Item, onFields, Split } from '../parts/layout.js';
import { Empty, Loaded, Problem } from '../parts/states.js';
import { Badge, dateOf } from '../parts/text.js';
import { link, type Route } from '../route.js';
import { LiveRun, progressOf } from './live.js';
import { Run } from './run.js';

const StoredRun = (props: { id: string; cell?: string; tools(file?: string): ReactNode }): ReactNode => (
  <Loaded query={useQuery('runs.show', { id: props.id })}>
    {(run) => <Run run={run} cell={props.cell} tools={props.tools(run.file)} />}
  </Loaded>
);

/** With no run in the address, it follows the newest: live while it goes on, and then stored. */
export function Runs({ id, query }: Route): ReactNode {
  const { startsApps } = useContext(TransportContext);
  const listed = useQuery('runs.list', {}, LIVE_MS);
  const { act, isBusy, error } = useAction();
  const { runs = [], live: underWay = [] } = listed.data ?? {};
  function start(file: string): void {
    location.assign(link('runs'));
    act((transport) => transport.call('runs.start', { case: file }));
  }
  const live = id ? undefined : (underWay.find((one) => one.id === query.live) ?? underWay[0]);
  const open = live ? undefined : (id ?? runs[0]?.id);
  const runAgain = (file?: string): ReactNode =>
    startsApps &&
    file && (
      <button disabled={isBusy} onClick={() => start(file)}>
        Run again
      </button>
    );
  const side = (
    <>
      {startsApps && (
        <form className="row" onSubmit={onFields(({ file }) => start(file!))}>
          <input name="file" aria-label="Case file" placeholder="onceover.yaml" required />
          <button disabled={isBusy}>Run</button>
        </form>
      )}
      {underWay.map((one) => (
        <Item
          key={one.id}
          href={link('runs', { live: one.id })}
          isOpen={one === live}
          title={one.name}
          detail={progressOf(one)}
        >
          <Badge word="running" />
        </Item>
      ))}
      {runs.map((run) => (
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
      <Loaded query={listed}>
        {() =>
          live ? (
            <LiveRun live={live} />
          ) : open ? (
            <StoredRun id={open} cell={query.cell} tools={runAgain} />
          ) : (
            <Empty title="No runs yet" command="onceover demo">
              Catch a duplicate order in an example shop, and watch it here.
            </Empty>
          )
        }
      </Loaded>
    </Split>
  );
}
