import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Card, Table } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { Badge, Block, Copy } from '../parts/text.js';
import { link } from '../route.js';

function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: 'openapi.json' }).click();
  URL.revokeObjectURL(href);
}

const OpenApi = (input: { upstream: string }): ReactNode => (
  <Loaded query={useQuery('drift.openapi', input)}>
    {(document) => {
      const text = JSON.stringify(document, null, 2);
      return (
        <Card
          title="OpenAPI 3.1"
          tools={
            <>
              <Copy text={text} />
              <button onClick={() => download(text)}>Download</button>
            </>
          }
        >
          <Block>{text}</Block>
        </Card>
      );
    }}
  </Loaded>
);

export const Contract = ({ upstream: chosen }: { upstream?: string }): ReactNode => (
  <Loaded query={useQuery('drift', {})}>
    {({ routes, findings }) => {
      const upstreams = [...new Set(routes.map(({ upstream }) => upstream))];
      const upstream = chosen ?? upstreams[0];
      if (!upstream)
        return (
          <Empty title="Nothing learned yet" command="onceover proxy start --target http://localhost:3000">
            The contract is learned from recorded traffic.
          </Empty>
        );
      const choice = (
        <select
          aria-label="Upstream"
          value={upstream}
          onChange={({ target }) => location.assign(link('traffic', { tab: 'contract', upstream: target.value }))}
        >
          {upstreams.map((one) => (
            <option key={one}>{one}</option>
          ))}
        </select>
      );
      return (
        <div className="pair">
          <Card title="Learned routes" tools={choice}>
            {findings
              .filter((one) => one.upstream === upstream)
              .map(({ kind, method, route, message, latestTrace }, place) => (
                <p key={place}>
                  <Badge word={kind} tone="warn" />{' '}
                  <a href={link('traffic', { id: latestTrace })}>
                    {method} {route}
                  </a>
                  : {message}
                </p>
              ))}
            <Table
              columns={['Route', 'Statuses', 'Samples']}
              rows={routes
                .filter((one) => one.upstream === upstream)
                .map(({ method, route, statuses, samples }) => [
                  <code>
                    {method} {route}
                  </code>,
                  statuses.join(', '),
                  samples,
                ])}
            />
          </Card>
          <OpenApi upstream={upstream} />
        </div>
      );
    }}
  </Loaded>
);
