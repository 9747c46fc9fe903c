import { setImmediate as pause } from 'node:timers/promises';
import { TranscriptError } from './errors.js';
import { historyOf, sessionsIn, type Scope } from './history.js';
import { Memo } from './projection/group.js';
import { EVERYTHING, project } from './projection/project.js';
import { loadRows, type Row } from './rows/row.js';
import { idsOf } from './sessions/lineage.js';
import type { Visit } from './store/visit.js';

const BATCH = 1000;

/** A whole projection, oldest first, with a transaction for each batch so that Hermes can write between them. */
export async function* scanRows(visit: Visit, session: string, scope: Scope): AsyncGenerator<Row[]> {
  const memo = new Memo();
  const span = { ...EVERYTHING, limit: BATCH };
  for (let isDone = false; !isDone; await pause()) {
    yield await visit((snapshot) => {
      const chain = sessionsIn(snapshot, session, scope);
      const history = historyOf(snapshot, chain);
      if (memo.of('history', () => history) !== history)
        throw new TranscriptError(
          'history_changed',
          `Session ${session} was rewound while it was read. Read it again.`,
        );
      const groups = project({ snapshot, sessions: memo.of('sessions', () => idsOf(chain)), memo }, span);
      const rows = loadRows(
        snapshot,
        groups.map(({ id }) => id),
      );
      isDone = groups.length < BATCH;
      span.after = groups.at(-1)?.position ?? span.after;
      return rows;
    });
  }
}
