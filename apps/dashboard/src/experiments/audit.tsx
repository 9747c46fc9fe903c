import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Table } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { Badge, clockOf } from '../parts/text.js';
import { link } from '../route.js';
import { CallError } from '../transport.js';

type Audited = NonNullable<PageOutput<'experiment.report'>['conversation']>;
type Event = Audited['timeline'][number];

const What = ({ event }: { event: Event }): ReactNode =>
  event.kind === 'run' ? (
    `Stored run ${event.number}`
  ) : (
    <span className="row">
      <code>{event.label}</code>
      {event.edits === 'maybe' && <Badge word="may edit the project" />}
      {event.touches && <Badge word={`touches the ${event.touches}`} tone="bad" />}
      {event.claim && !event.claim.isBacked && (
        <Badge word={`says ${event.claim.status}, with no such run stored`} tone="bad" />
      )}
    </span>
  );

export const AuditTimeline = ({ facts, timeline, omitted, lastReply }: Audited): ReactNode => (
  <>
    <div className="labelled">
      {facts.map(({ name, isConcern, answer, text, rows }) => (
        <div key={name}>
          <Badge
            word={isConcern ? 'concern' : answer === 'unknown' ? answer : 'fine'}
            tone={isConcern ? 'bad' : answer === 'unknown' ? 'warn' : 'good'}
          />
          <p>
            {text} {rows.length > 0 && <small>Row {rows.map(({ row }) => row).join(', ')}</small>}
          </p>
        </div>
      ))}
    </div>
    <Table
      columns={['Time', 'Row', 'Kind', 'What', 'Outcome']}
      rows={timeline.map((event) => [
        clockOf(event.startedAt),
        event.kind === 'run' ? '' : event.row,
        event.kind,
        <What event={event} />,
        <Badge word={event.status} />,
      ])}
    />
    {omitted > 0 && <p className="dim">Events left out: {omitted}.</p>}
    {lastReply && <p className="dim">Last reply: “{lastReply.text}”</p>}
  </>
);

/** With no session, the operation takes the last one that asked for a run. */
export function Audit(input: { id: string; session?: string }): ReactNode {
  const audit = useQuery('experiment.audit', input);
  if (!input.session && audit.error instanceof CallError && audit.error.failure.error.code === 'bad_input')
    return <p className="dim">No agent asked for these runs. Name a conversation to set it against them.</p>;
  return (
    <Loaded query={audit}>
      {(audited) => (
        <>
          <AuditTimeline {...audited} />
          <p>
            <a href={link('transcripts', { id: audited.session })}>Read the conversation</a>
          </p>
        </>
      )}
    </Loaded>
  );
}
