import type { PageOutput } from '@onceover/operations';
import { useState, type ReactNode } from 'react';
import { useAction, useQuery } from '../calls.js';
import { Card, Table } from '../parts/layout.js';
import { Loaded, Problem } from '../parts/states.js';
import { Badge, Block, dateOf } from '../parts/text.js';
import { indented } from './indented.js';

type Trace = PageOutput<'traces.show'>;
type Replay = PageOutput<'replay'>;

export const statusTone = (status: number): string =>
  !status || status >= 500 ? 'bad' : status >= 400 ? 'warn' : 'good';

export const Findings = ({ findings }: { findings: Trace['findings'] }): ReactNode =>
  findings.map(({ kind, severity, message }, place) => (
    <p key={place}>
      <Badge word={kind} tone={severity === 'note' ? undefined : 'warn'} /> {message}
    </p>
  ));

const Message = ({ title, message: { headers, body } }: { title: string; message: Trace['request'] }): ReactNode => (
  <>
    <h4>{title}</h4>
    <details>
      <summary className="dim">{headers.length} headers</summary>
      <Block>{headers.map(([name, value]) => `${name}: ${value}`).join('\n')}</Block>
    </details>
    {body.text && !body.encoding && <Block>{indented(body.text)}</Block>}
    {body.size > 0 && (
      <small>
        {[
          `${body.size.toLocaleString()} bytes`,
          body.encoding && 'binary, not shown',
          body.omitted ? `left out: ${body.omitted}` : body.cut && 'cut short',
        ]
          .filter(Boolean)
          .join(' · ')}
      </small>
    )}
  </>
);

const Query = ({ path }: { path: string }): ReactNode => (
  <>
    <h4>Query</h4>
    <Block>{path.slice(path.indexOf('?') + 1).replaceAll('&', '\n')}</Block>
  </>
);

const Replayed = ({ replay: { oldStatus, newStatus, diff, driftRemaining } }: { replay: Replay }): ReactNode => (
  <>
    <h4 role="status">
      Replayed: {oldStatus} → {newStatus}
    </h4>
    {diff.length > 0 ? (
      <Table
        columns={['Field', 'Before', 'After']}
        rows={diff.map(({ field, before, after }) => [field, before, after].map((text) => <code>{text ?? '–'}</code>))}
      />
    ) : (
      <p className="dim">No difference was found.</p>
    )}
    <Findings findings={driftRemaining} />
  </>
);

/** A brief one leaves out the request and the response. */
export function Inspector({
  id,
  isBrief,
  tools: more,
}: {
  id: string;
  isBrief?: boolean;
  tools: ReactNode;
}): ReactNode {
  const { act, isBusy, error } = useAction();
  const [replay, setReplay] = useState<Replay>();
  const tools = (
    <>
      <button
        disabled={isBusy}
        onClick={() => act(async (transport) => setReplay(await transport.call('replay', { id })))}
      >
        Replay
      </button>
      {more}
    </>
  );
  return (
    <Loaded query={useQuery('traces.show', { id })}>
      {(trace) => (
        <Card
          title={
            <>
              {trace.method} {trace.path.split('?', 1)[0]}{' '}
              <Badge word={String(trace.status || trace.outcome)} tone={statusTone(trace.status)} />
            </>
          }
          tools={tools}
        >
          <p className="dim">
            {[trace.upstream, trace.outcome, `${Math.round(trace.latencyMs)} ms`, dateOf(trace.at)].join(' · ')}
          </p>
          <Problem error={error} />
          {trace.error && <p className="problem">{trace.error}</p>}
          <Findings findings={trace.findings} />
          {replay && <Replayed replay={replay} />}
          {trace.path.includes('?') && <Query path={trace.path} />}
          {!isBrief && <Message title="Request" message={trace.request} />}
          {!isBrief && <Message title="Response" message={trace.response} />}
        </Card>
      )}
    </Loaded>
  );
}
