import type { RunResult, ScenarioResult, Verdict } from '@onceover/operations';
import type { ReactNode } from 'react';
import { stepThroughLinks } from '../parts/layout.js';
import { spaced, toneOf } from '../parts/text.js';

export type Cell = Pick<ScenarioResult, 'fault' | 'write' | 'point'> & { verdict?: Verdict };

export const keyOf = ({ fault, write, point }: Cell): string => JSON.stringify([fault, write.number, point]);

export const titleOf = ({ fault, write, point }: Cell): string =>
  `${spaced(fault)} on ${write.label}${point ? ` at ${point}` : ''}`;

/** A fault with more points than this on one write takes further lines. */
const WIDEST = 3;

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
  const widthOf = (fault: string): number =>
    Math.min(WIDEST, Math.max(1, new Set(cells.filter((cell) => cell.fault === fault).map(({ point }) => point)).size));
  const whole = faults.reduce((sum, fault) => sum + widthOf(fault), 0);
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
      <table className="matrix" aria-label="Writes against faults" style={{ maxWidth: 240 + 150 * whole }}>
        <thead>
          <tr>
            <th scope="col">Write</th>
            {faults.map((fault) => (
              <th key={fault} scope="col" style={{ width: `${(100 * widthOf(fault)) / whole}%` }}>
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
                <td key={fault} data-fault={spaced(fault)}>
                  <div className="cells">{cellsAt(write, fault)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
