import { useInsertionEffect, type ReactNode } from 'react';
import { Approvals } from './approval.js';
import { Boundary } from './parts/boundary.js';
import { adoptStyles } from './styles/styles.js';
import type { Transport } from './transport.js';

/** `inherit` is for a host that sets `color-scheme` itself. */
export type Theme = 'system' | 'light' | 'dark' | 'inherit';

interface Props {
  transport: Transport;
  theme: Theme;
  /** How it sits in its host: see frame.css. */
  fit: 'window' | 'document' | 'tab' | 'fill' | 'card' | 'chip';
  children: ReactNode;
}

/** What every view stands in, under any host: the styles, the transport, and the question before a plan runs. */
export function Frame({ transport, theme, fit, children }: Props): ReactNode {
  useInsertionEffect(adoptStyles, []);
  return (
    <div className="onceover" data-theme={theme} data-fit={fit}>
      <Approvals transport={transport}>
        <Boundary>{children}</Boundary>
      </Approvals>
    </div>
  );
}
