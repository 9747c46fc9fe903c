import { prepared } from '../prepared.js';
import type { Scope } from '../scope.js';
import type { Entry, Publication } from '../shapes.js';
import { latestEntries, selectEntries, toEntry } from './entries.js';

const KNOWN_ANSWERS = 20;

const selectPage = prepared((db, { role, after, last }: { role: string; after: number; last: number }) =>
  selectEntries(db, role)
    .innerJoin('lease_outlet as outlet', (join) =>
      join.onRef('outlet.role', '=', 'event.role').onRef('outlet.event', '=', 'event.seq'),
    )
    .innerJoin('lease_audit as audit', (join) =>
      join.onRef('audit.role', '=', 'outlet.role').onRef('audit.seq', '=', 'outlet.audit'),
    )
    .select(['outlet.seq as place', 'audit.actor', 'audit.epoch', 'audit.at', 'audit.events as snapshot'])
    .where('outlet.seq', '>', after)
    .where('outlet.seq', '<=', last)
    .orderBy('outlet.seq'),
);

export async function readOutlet(
  scope: Scope,
  { after, limit }: { after: number; limit: number },
): Promise<Publication[]> {
  if (after >= scope.state.publications) return [];
  const snapshots = new Map<string, Entry[]>();
  const page: Publication[] = [];
  for (const row of await selectPage(scope, { role: scope.state.role, after, last: after + limit })) {
    const { place: seq, actor: speaker, epoch, at: publishedAt, snapshot: asOf, task } = row;
    const key = `${asOf} ${task}`;
    const knownAnswers =
      snapshots.get(key) ?? (await latestEntries(scope, { kind: 'answer', task, asOf, limit: KNOWN_ANSWERS }));
    snapshots.set(key, knownAnswers);
    page.push({ seq, speaker, epoch, publishedAt, ...toEntry(row), knownAnswers });
  }
  return page;
}

export async function readCursor({ db, state }: Scope, reader: string): Promise<number> {
  const cursors = db.selectFrom('lease_cursors').select('seq').where('role', '=', state.role);
  return (await cursors.where('reader', '=', reader).executeTakeFirst())?.seq ?? 0;
}

/** A cursor only moves forward. */
export async function advanceCursor({ db, state }: Scope, reader: string, seq: number): Promise<void> {
  await db
    .insertInto('lease_cursors')
    .values({ role: state.role, reader, seq })
    .onConflict((conflict) =>
      conflict.columns(['role', 'reader']).doUpdateSet({ seq }).where('lease_cursors.seq', '<', seq),
    )
    .execute();
}
