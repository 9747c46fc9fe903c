import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { LIVE_MS, useAction, useQuery } from '../calls.js';
import { Card, onFields, Tiles } from '../parts/layout.js';
import { Empty, Loaded, Problem } from '../parts/states.js';
import { Badge, clockOf } from '../parts/text.js';
import type { Route } from '../route.js';

/** An owner is a name with a random ending, which tells one process from another. */
const nameOf = (owner: string): string => owner.replace(/:[0-9a-f]+$/, '');

function Question({ entry, role }: { entry: PageOutput<'lease.status'>['pending'][number]; role?: string }): ReactNode {
  const { act, isBusy, error } = useAction();
  const { id: question, source, task, options } = entry;
  const answer = (text: string): void =>
    act((transport) =>
      transport.call('agents.answer', { role, question, source, text, other: !options.includes(text) }),
    );
  return (
    <div className="entry">
      <small>
        {source} · {task} · {clockOf(entry.createdAt)}
      </small>
      <p>{entry.text}</p>
      <form className="row" onSubmit={onFields(({ text }) => answer(text!))}>
        {options.map((option) => (
          <button key={option} type="button" disabled={isBusy} onClick={() => answer(option)}>
            {option}
          </button>
        ))}
        <input name="text" aria-label="Your answer" placeholder="Your answer" required />
        <button className="primary" disabled={isBusy}>
          Answer
        </button>
      </form>
      <Problem error={error} />
    </div>
  );
}

const Outlet = ({ role }: { role?: string }): ReactNode => (
  <Loaded query={useQuery('agents.outlet', { role }, LIVE_MS)}>
    {({ publications }) =>
      publications.length === 0 ? (
        <p className="dim">Nothing has been published.</p>
      ) : (
        publications.toReversed().map(({ seq, kind, speaker, source, task, text, publishedAt, question }) => (
          <div key={seq} className="entry">
            <small>
              <Badge word={kind} /> {source} · {task} · through {nameOf(speaker)} · {clockOf(publishedAt)}
            </small>
            {question && <p className="dim">{question.text}</p>}
            <p>{text}</p>
          </div>
        ))
      )
    }
  </Loaded>
);

export const Agents = ({ query: { role } }: Route): ReactNode => (
  <div className="page">
    <Loaded query={useQuery('lease.status', { role }, LIVE_MS)}>
      {({ lease, standbys, counts, pending }) =>
        !lease && standbys.length + counts.events === 0 ? (
          <Empty title="No agents yet" command="onceover lease run --name first">
            Several agents take part, and one of them speaks. Their questions and updates appear here.
          </Empty>
        ) : (
          <>
            <Tiles
              values={{
                Speaker: lease?.active ? nameOf(lease.owner) : 'Nobody',
                'Standing by': standbys.map(nameOf).join(', ') || 'Nobody',
                Epoch: lease?.epoch,
                Pending: counts.pending,
                Published: counts.publications,
              }}
            />
            <div className="pair">
              <Card title="Pending questions">
                {pending.length === 0 && <p className="dim">Nobody is waiting for you.</p>}
                {pending.map((entry) => (
                  <Question key={JSON.stringify([entry.source, entry.id])} entry={entry} role={role} />
                ))}
              </Card>
              <Card title="Outlet, newest first">
                <Outlet role={role} />
              </Card>
            </div>
          </>
        )
      }
    </Loaded>
  </div>
);
