import type { PageInput, PageOutput } from '@onceover/operations';
import { useState, type ReactNode } from 'react';
import { useAction } from '../calls.js';
import { Card, onFields, Table } from '../parts/layout.js';
import { Problem } from '../parts/states.js';
import { Badge, clockOf, spaced } from '../parts/text.js';

type Fault = PageInput<'chaos.add'>['fault'];

/** A duplicate repeats real writes, so only a terminal may add one. */
const FAULTS: Fault[] = ['status', 'latency', 'truncate', 'reset', 'hang', 'slow_body', 'lost_reply'];

const Field = ({
  label,
  ...input
}: {
  label: string;
  name: string;
  defaultValue: string;
  type?: string;
}): ReactNode => (
  <label className="field">
    <small>{label}</small>
    <input required {...input} />
  </label>
);

export function Chaos({ rules }: PageOutput<'chaos.list'>): ReactNode {
  const { act, isBusy, error } = useAction();
  const [fault, setFault] = useState<Fault>('status');
  const add = onFields(({ route, expires, percent, status = 503, latencyMs = 0 }) =>
    act((transport) =>
      transport.call('chaos.add', {
        fault,
        route,
        expires,
        probability: Number(percent) / 100,
        status: Number(status),
        latencyMs: Number(latencyMs),
      }),
    ),
  );
  return (
    <Card title="Chaos rules">
      <form className="row bottom" onSubmit={add}>
        <label className="field">
          <small>Fault</small>
          <select value={fault} onChange={({ target }) => setFault(target.value as Fault)}>
            {FAULTS.map((one) => (
              <option key={one} value={one}>
                {spaced(one)}
              </option>
            ))}
          </select>
        </label>
        <Field label="Route" name="route" defaultValue="/" />
        {fault === 'status' && <Field label="Answer with" name="status" type="number" defaultValue="503" />}
        {(fault === 'latency' || fault === 'slow_body') && (
          <Field label="Milliseconds" name="latencyMs" type="number" defaultValue="2000" />
        )}
        <Field label="Percent of requests" name="percent" type="number" defaultValue="100" />
        <Field label="Expires after" name="expires" defaultValue="1h" />
        <button className="primary" disabled={isBusy}>
          Add rule
        </button>
      </form>
      <Problem error={error} />
      {rules.length === 0 ? (
        <p className="dim">No rules. Add one to break matching requests on purpose.</p>
      ) : (
        <Table
          columns={['Fault', 'Route', 'Share', 'Hits', 'Expires', 'Action']}
          rows={rules.map((rule) => [
            `${spaced(rule.fault)} ${rule.fault === 'status' ? rule.status : rule.latencyMs ? `${rule.latencyMs} ms` : ''}`,
            <code>
              {rule.method} {rule.route}
            </code>,
            `${Math.round(rule.probability * 100)}%`,
            rule.hits,
            rule.active ? clockOf(rule.expiresAt) : <Badge word="spent" />,
            <button onClick={() => act((transport) => transport.call('chaos.remove', { id: rule.id }))}>Remove</button>,
          ])}
        />
      )}
    </Card>
  );
}
