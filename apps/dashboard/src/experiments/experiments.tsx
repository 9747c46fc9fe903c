import { useState, type ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Item, Split } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { Badge } from '../parts/text.js';
import { link, type Route } from '../route.js';
import { Experiment } from './experiment.js';

export function Experiments({ id, query }: Route): ReactNode {
  const [watched, setWatched] = useState(false);
  const listed = useQuery('experiment.list', { limit: 30, watched });
  const open = id ?? listed.data?.experiments[0]?.id;
  const side = (
    <>
      <label className="filter">
        <input type="checkbox" checked={watched} onChange={({ target }) => setWatched(target.checked)} /> Watched, not
        verified
      </label>
      {listed.data?.experiments.map((one) => (
        <Item
          key={one.id}
          href={link('experiments', { id: one.id })}
          isOpen={one.id === open}
          title={one.name ?? one.id}
          detail={`${one.watched ? 'Watched · ' : ''}${one.intent ?? ''}`}
        >
          <Badge word={one.status} />
        </Item>
      ))}
    </>
  );
  const empty = watched ? (
    <Empty title="Nothing to look at">No watched experiment is waiting to be verified.</Empty>
  ) : (
    <Empty title="No experiments yet" command={'onceover experiment prepare CASE --intent "One order for one click"'}>
      Freeze a failing case before a repair, and hold the repair to it.
    </Empty>
  );
  return (
    <Split label="Experiments" side={side}>
      {open ? <Experiment key={open} id={open} query={query} /> : <Loaded query={listed}>{() => empty}</Loaded>}
    </Split>
  );
}
