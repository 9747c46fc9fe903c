import type { ControlResult, RunResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Table } from '../parts/layout.js';
import { Badge, Prose } from '../parts/text.js';
import { link } from '../route.js';
import { keyOf, titleOf } from '../runs/matrix.js';

export interface Side {
  title: string;
  result: RunResult;
}

const Outcome = ({ judged, href }: { judged?: ControlResult; href: string }): ReactNode =>
  judged ? (
    <a className="outcome" href={href}>
      <Badge word={judged.verdict} /> <Prose text={judged.findings[0]?.message ?? judged.reason} />
    </a>
  ) : (
    <small>absent</small>
  );

/** Each scenario on one line, with its outcome in each run. An outcome opens its evidence. */
export function BeforeAfter({ sides }: { sides: Side[] }): ReactNode {
  const titles = new Map(sides.flatMap(({ result }) => result.scenarios).map((one) => [keyOf(one), titleOf(one)]));
  const rows = [...titles].map(([key, title]) => [
    title,
    ...sides.map(({ result: { id, scenarios } }) => {
      const cell = scenarios.findIndex((one) => keyOf(one) === key);
      return <Outcome judged={scenarios[cell]} href={link('runs', { id, cell })} />;
    }),
  ]);
  const controls = sides.map(({ result: { id, control } }) => <Outcome judged={control} href={link('runs', { id })} />);
  const heads = sides.map(({ title, result }) => (
    <>
      {title} <Badge word={result.verdict} />
    </>
  ));
  return (
    <>
      {sides.map(
        ({ title, result: { reason } }) =>
          reason && (
            <p key={title} className="problem">
              {title}: {reason}
            </p>
          ),
      )}
      {rows.length > 0 && <Table columns={['Scenario', ...heads]} rows={[...rows, ['control', ...controls]]} />}
    </>
  );
}
