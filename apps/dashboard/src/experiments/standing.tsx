import type { ReactNode } from 'react';
import { Card } from '../parts/layout.js';
import { Badge, Prose } from '../parts/text.js';

/** What the evidence proves about the present source, which no past run can say. */
export const Standing = ({ title, status, reason }: { title: string; status: string; reason: string }): ReactNode => (
  <Card
    title={
      <>
        {title} <Badge word={status} />
      </>
    }
  >
    <p>
      <Prose text={reason} />
    </p>
  </Card>
);
