import type { Finding, Row, RunResult } from '@onceover/operations';
import type { ReactNode } from 'react';
import { Table } from '../parts/layout.js';

const shown = (cell: Row[string] | undefined): string =>
  cell && typeof cell === 'object' && 'int' in cell ? cell.int : (JSON.stringify(cell) ?? '');

/** Rows are paired in order. A row with no partner is extra or missing, and a judged value that differs is marked. */
export function RowDiff({
  table,
  expected = [],
  found = [],
  ignored,
}: Finding & Pick<RunResult, 'ignored'>): ReactNode {
  const columns = [...new Set([...expected, ...found].flatMap(Object.keys))];
  const side = (rows: Row[], others: Row[], label: string, Mark: 'del' | 'ins'): ReactNode[][] =>
    rows.map((row, place) => [
      others[place] ? label : <Mark>{`${Mark === 'ins' ? '+' : '−'} ${label}`}</Mark>,
      ...columns.map((column) => {
        const text = shown(row[column]);
        const isIgnored = ignored.some(({ what }) => what === `${table}.${column}`);
        if (isIgnored && others[place]) return <code className="dim">{text}</code>;
        return <code>{text === shown(others[place]?.[column]) ? text : <Mark>{text}</Mark>}</code>;
      }),
    ]);
  const rows = [...side(expected, found, 'expected', 'del'), ...side(found, expected, 'found', 'ins')];
  return rows.length > 0 && <Table columns={['Row', ...columns]} rows={rows} />;
}
