import type { TraceStore } from '@onceover/recorder/recording';

/** Fills a store in one statement, which is far quicker than recording. */
export function seedTraces(store: TraceStore, count: number): void {
  const body = JSON.stringify({ headers: [], body: { size: 2 } });
  store.database.exec(`
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO traces SELECT printf('t%011x00000000000', 1e12 + i), 1e12 + i, 'http://127.0.0.1:3000', iif(i % 10, 'GET', 'POST'),
      '/api/orders/' || i, iif(i % 1000, iif(i % 50, 200, 404), 500), 2, 'complete', i % 1000 = 0, NULL, NULL, i FROM n;
    INSERT INTO details SELECT detail, '{"request":${body},"response":${body}}', '', '{}' FROM traces;
    UPDATE tally SET traces = traces + ${count}`);
}
