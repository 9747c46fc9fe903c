import { sql } from 'kysely';
import { appendAudit } from '../audit.js';
import { fenced } from '../leases/leases.js';
import { requireToken } from '../leases/require-token.js';
import { prepared } from '../prepared.js';
import type { RoleStore } from '../scope.js';
import type { Token } from '../shapes.js';
import type { RoleRow } from '../tables.js';

export interface Published {
  count: number;
  /** The number of the role's latest publication. */
  through: number;
}

type Group = Pick<RoleRow, 'role' | 'spoken' | 'publications'> & { audit: number; limit: number };

const insertGroup = prepared((db, { role, spoken, publications, audit, limit }: Group) =>
  db
    .insertInto('lease_outlet')
    .columns(['role', 'seq', 'event', 'audit'])
    .expression(
      db
        .selectFrom('lease_events')
        .select([
          'role',
          sql<number>`${publications} + row_number() over (order by seq rows unbounded preceding)`.as('place'),
          'seq',
          sql<number>`cast(${audit} as bigint)`.as('audit'),
        ])
        .where('role', '=', role)
        .where('silent', '=', sql.lit(0))
        .where('seq', '>', spoken)
        .orderBy('seq')
        .limit(limit),
    ),
);

const selectLatest = prepared((db, { role }: { role: string }) =>
  db
    .selectFrom('lease_outlet')
    .select(['seq', 'event'])
    .where('role', '=', role)
    .orderBy('seq', 'desc')
    .limit(sql.lit(1)),
);

/** Publishes the oldest events that wait. Their text is not copied, and the audit row is their answer snapshot. */
export const publish = (store: RoleStore, token: Token, limit: number): Promise<Published> =>
  fenced(store, token, async (scope) => {
    const { state } = scope;
    const { role, spoken, publications } = state;
    await insertGroup(scope, { role, spoken, publications, audit: state.audits + 1, limit });
    const [latest = { seq: 0, event: 0 }] = await selectLatest(scope, state);
    const count = latest.seq - publications;
    state.spoken = count < limit ? state.events : latest.event;
    state.publications = latest.seq;
    if (count > 0) {
      await appendAudit(scope, 'publish', token);
      scope.ring('outlet');
    }
    // The process may have been frozen since the first check.
    await requireToken(scope, token);
    return { count, through: latest.seq };
  });
