import type { FormEvent, KeyboardEvent, ReactNode } from 'react';

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** Arrow keys open the next or the previous link within an element. */
export function stepThroughLinks(event: KeyboardEvent<HTMLElement>): void {
  const links = [...event.currentTarget.querySelectorAll('a')];
  const place = links.indexOf(event.target as HTMLAnchorElement);
  const next = place >= 0 && !event.altKey && links[place + (STEPS[event.key] ?? NaN)];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

export const onFields =
  (submit: (fields: Record<string, string>) => void) =>
  (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
  };

export const Split = (props: { label: string; side: ReactNode; children: ReactNode }): ReactNode => (
  <div className="split">
    <nav className="side" aria-label={props.label} onKeyDown={stepThroughLinks}>
      {props.side}
    </nav>
    <div className="page">{props.children}</div>
  </div>
);

export const Item = (props: {
  href: string;
  isOpen: boolean;
  title: string;
  detail: string;
  children?: ReactNode;
}): ReactNode => (
  <a className="item" href={props.href} aria-current={props.isOpen}>
    <strong>{props.title}</strong>
    {props.children}
    <small>{props.detail}</small>
  </a>
);

export const Heading = (props: { title: ReactNode; detail: ReactNode; children?: ReactNode }): ReactNode => (
  <div className="heading">
    <div>
      <h2>{props.title}</h2>
      <p className="dim">{props.detail}</p>
    </div>
    {props.children && <div className="row">{props.children}</div>}
  </div>
);

/** Null is for what was not recorded. */
export const Facts = ({ facts }: { facts: Record<string, string[] | null> }): ReactNode => (
  <dl className="facts">
    {Object.entries(facts).map(([label, lines]) => (
      <div key={label}>
        <dt>{label}</dt>
        <dd>{lines?.map((line, place) => <code key={place}>{line}</code>) ?? <small>absent</small>}</dd>
      </div>
    ))}
  </dl>
);

export const Card = (props: { title: ReactNode; tools?: ReactNode; children: ReactNode }): ReactNode => (
  <section className="card">
    <div className="row between">
      <h3>{props.title}</h3>
      {props.tools && <div className="row">{props.tools}</div>}
    </div>
    {props.children}
  </section>
);

export const Tiles = ({ values }: { values: Record<string, string | number | undefined> }): ReactNode => (
  <dl className="tiles">
    {Object.entries(values).map(([label, value]) => (
      <div key={label}>
        <dt>{label}</dt>
        <dd>{value?.toLocaleString() ?? '–'}</dd>
      </div>
    ))}
  </dl>
);

export const Table = ({ columns, rows }: { columns: ReactNode[]; rows: ReactNode[][] }): ReactNode => (
  <div className="scroll" tabIndex={0}>
    <table>
      <thead>
        <tr>
          {columns.map((column, place) => (
            <th key={place}>{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);
