import type { PageOutput } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Card, Facts } from '../parts/layout.js';

type Recording = PageOutput<'runs.evidence'>;

export const Screenshots = ({ screenshots }: Pick<Recording, 'screenshots'>): ReactNode =>
  screenshots.length > 0 && (
    <div className="shots">
      {screenshots.map(({ name, data }, place) => (
        <figure key={place}>
          {data ? <img src={`data:image/jpeg;base64,${data}`} alt={`The page: ${name}`} /> : 'The file has gone.'}
          <figcaption className="row">
            <b>{name}</b>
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

export const RequestsAndRows = ({ account }: Pick<Recording, 'account'>): ReactNode =>
  account && (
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
  );
