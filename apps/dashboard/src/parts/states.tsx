import type { ReactNode } from 'react';
import type { Query } from '../calls.js';
import { Command } from './text.js';

export const Problem = ({ error }: { error?: Error }): ReactNode =>
  error && (
    <p className="problem" role="alert">
      {error.message}
    </p>
  );

export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ReactNode }): ReactNode {
  if (query.error) return <Problem error={query.error} />;
  return query.data === undefined ? <p className="loading">Loading…</p> : children(query.data);
}

export const Empty = (props: { title: string; command?: string; children: ReactNode }): ReactNode => (
  <div className="empty">
    <h2>{props.title}</h2>
    <p className="dim">{props.children}</p>
    {props.command && <Command text={props.command} />}
  </div>
);
