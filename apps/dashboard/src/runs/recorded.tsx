import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Card, Facts } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';

type Recording = PageOutput<'runs.evidence'>;

const Screenshots = ({ screenshots }: Pick<Recording, 'screenshots'>): ReactNode => (
  <div className="shots">
    {screenshots.map(({ name, data }, place) => (
      <figure key={place}>
        {data ? <img src={`data:image/jpeg;base64,${data}`} alt={`The page: ${name}`} /> : 'The file has gone.'}
        <figcaption className="row between">
          {name}
          {data && (
            <label>
              <input type="checkbox" /> Enlarge
            </label>
          )}
        </figcaption>
      </figure>
    ))}
  </div>
);

/** What the user saw, what was sent, and what the stores held at each moment. */
export const Recorded = (input: { id: string; scenario: number }): ReactNode => (
  <Loaded query={useQuery('runs.evidence', input)}>
    {({ screenshots, account }) => (
      <div className="pair">
        {screenshots.length > 0 && (
          <Card title="What the user saw">
            <Screenshots screenshots={screenshots} />
          </Card>
        )}
        {account && (
          <Card title="Requests and rows">
            <Facts
              facts={{
                Requests: account.requests,
                'Rows at the fault': account.rowsAtInterruption,
                'After restart': account.restart,
                Recovery: account.recovery,
                'Rows at the end': account.rowsAtEnd,
              }}
            />
          </Card>
        )}
      </div>
    )}
  </Loaded>
);
