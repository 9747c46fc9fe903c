import type { RunResult, ScenarioResult, Verdict } from '@onceover/operations';
import type { ReactNode } from 'react';
import { stepThroughLinks } from '../parts/layout.js';
import { spaced, toneOf } from '../parts/text.js';

export type Cell = Pick<ScenarioResult, 'fault' | 'write' | 'point'> & { verdict?: Verdict };

export const titleOf = ({ fault, write, point }: Cell): string =>
  `${spaced(fault)} on ${write.label}${point ? ` at ${point}` : ''}`;

interface Props {
  cells: Cell[];
  notApplicable?: RunResult['notApplicable'];
  open?: number;
  /** Absent while the run goes on, and has no stored evidence to open. */
  linkTo?(place: number): string;
}

export function Matrix({ cells, notApplicable = [], open, linkTo }: Props): ReactNode {
  const faults = [...new Set([...cells, ...notApplicable].map(({ fault }) => fault))];
  const writes = [...new Map(cells.map(({ write }) => [write.number, write])).values()];
  function cellsAt(write: Cell['write'], fault: string): ReactNode {
    const here = [...cells.entries()].filter(([, cell]) => cell.fault === fault && cell.write.number === write.number);
    const reason = notApplicable.find((one) => one.fault === fault && one.write === write.label)?.reason;
    if (here.length === 0)
      return (
        <span className="cell none" title={reason}>
          n/a
        </span>
      );
    return here.map(([place, { verdict, point }]) => (
      <a
        key={place}
        className={`cell ${verdict ? toneOf(verdict) : 'plain waiting'}`}
        href={linkTo?.(place)}
        aria-current={place === open}
        title={`${spaced(fault)} on ${write.label}`}
      >
        {verdict ?? '…'}
        {point && <small>{point}</small>}
      </a>
    ));
  }
  if (cells.length === 0) return null;
  return (
    <div className="card scroll" tabIndex={0} onKeyDown={stepThroughLinks}>
      <table className="matrix" aria-label="Writes against faults">
        <thead>
          <tr>
            <th scope="col">Write</th>
            {faults.map((fault) => (
              <th key={fault} scope="col" style={{ width: `${100 / faults.length}%` }}>
                {spaced(fault)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {writes.map((write) => (
            <tr key={write.number}>
              <th scope="row">
                <code>{write.label}</code>
              </th>
              {faults.map((fault) => (
                <td key={fault}>{cellsAt(write, fault)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
