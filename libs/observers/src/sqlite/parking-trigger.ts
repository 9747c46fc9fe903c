import { GATE_PREFIX } from './catalog.js';
import { quote } from './connection.js';

const EVENTS = ['INSERT', 'UPDATE', 'DELETE'];
/** Rows of about a page each: 80 MB, which is more than the usual page caches hold. */
const SPILL_ROWS = 20_000;

/**
 * SQL for triggers that never end, and that first put `token` where another process can see it with no lock.
 *
 * With a rollback journal, the token is stored beforehand and the trigger changes its page, which makes SQLite copy
 * that page to the journal. A write-ahead log only gets uncommitted pages when the cache is full, so there the trigger
 * writes the token in page after page, ever more slowly.
 */
export function parkingTrigger(
  table: string,
  id: string,
  token: Buffer,
  sideFile: 'wal' | 'journal',
): { create: string; drop: string } {
  const name = `${GATE_PREFIX}${id}`;
  const literal = `x'${token.toString('hex')}'`;
  const due = 'step * 100 >= written * written';
  const endless = `(WITH RECURSIVE steps(step, written) AS
    (SELECT 0, 0 UNION ALL SELECT step + 1, written + (${due}) FROM steps) SELECT * FROM steps)`;
  const body =
    sideFile === 'wal'
      ? `INSERT INTO ${name} SELECT ${literal}, zeroblob(3000) FROM ${endless} WHERE ${due} AND written < ${SPILL_ROWS};`
      : `UPDATE ${name} SET filler = 'reached'; SELECT count(*) FROM ${endless};`;
  return {
    create: [
      `CREATE TABLE ${name} (token, filler)`,
      ...(sideFile === 'journal' ? [`INSERT INTO ${name} (token) VALUES (${literal})`] : []),
      ...EVENTS.map((event) => `CREATE TRIGGER ${name}_${event} BEFORE ${event} ON ${quote(table)} BEGIN ${body} END`),
    ].join(';'),
    drop: [...EVENTS.map((event) => `DROP TRIGGER IF EXISTS ${name}_${event}`), `DROP TABLE IF EXISTS ${name}`].join(
      ';',
    ),
  };
}
