import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Table } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { Badge, clockOf } from '../parts/text.js';
import { link } from '../route.js';

export const Audit = (input: { id: string; session: string }): ReactNode => (
  <Loaded query={useQuery('experiment.audit', input)}>
    {({ facts, timeline, omitted, session }) => (
      <>
        {facts.map(({ name, isConcern, answer, text }) => (
          <p key={name}>
            <Badge
              word={isConcern ? 'concern' : answer === 'unknown' ? answer : 'fine'}
              tone={isConcern ? 'bad' : answer === 'unknown' ? 'warn' : 'good'}
            />{' '}
            {text}
          </p>
        ))}
        <Table
          columns={['Time', 'Kind', 'What', 'Outcome']}
          rows={timeline.map((event) => [
            clockOf(event.startedAt),
            event.kind,
            event.kind === 'run' ? `Stored run ${event.number}` : <code>{event.label}</code>,
            <Badge word={event.status} />,
          ])}
        />
        <p>
          {omitted > 0 && `${omitted} more events are left out. `}
          <a href={link('transcripts', { id: session })}>Read the conversation</a>
        </p>
      </>
    )}
  </Loaded>
);
