import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { useAction } from '../calls.js';
import { Card, onFields, Table } from '../parts/layout.js';
import { Problem } from '../parts/states.js';

export function Proxies({ proxies }: Pick<PageOutput<'proxy.status'>, 'proxies'>): ReactNode {
  const { act, isBusy, error } = useAction();
  const start = onFields(({ target, port }) =>
    act((transport) => transport.call('proxy.start', { target: target!, port: port ? Number(port) : undefined })),
  );
  const rows = proxies.map(({ url, target, requests, port }) => [
    <code>{url}</code>,
    <code>{target}</code>,
    requests,
    <button onClick={() => act((transport) => transport.call('proxy.stop', { port }))}>Stop</button>,
  ]);
  return (
    <Card title="Proxies">
      <form className="row" onSubmit={start}>
        <input name="target" aria-label="Target" placeholder="http://localhost:3000" required />
        <input name="port" aria-label="Port" placeholder="Port (default: a free one)" type="number" />
        <button className="primary" disabled={isBusy}>
          Start proxy
        </button>
      </form>
      <Problem error={error} />
      {rows.length > 0 ? (
        <Table columns={['Send traffic to', 'Target', 'Requests', 'Action']} rows={rows} />
      ) : (
        <p className="dim">None is running. One started here ends with the dashboard.</p>
      )}
    </Card>
  );
}
