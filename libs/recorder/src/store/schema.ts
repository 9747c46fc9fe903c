import { openStore, type Database } from '@onceover/sqlite';

// `traces` is kept narrow, and apart from the messages, so that a filter reads few pages.
const MIGRATIONS = [
  `CREATE TABLE traces (
     id TEXT PRIMARY KEY, at INTEGER NOT NULL, upstream TEXT NOT NULL, method TEXT NOT NULL, path TEXT NOT NULL,
     status INTEGER NOT NULL, latency_ms REAL NOT NULL, outcome TEXT NOT NULL, drifted INTEGER NOT NULL,
     chaos_rule TEXT, replayed_from TEXT, detail INTEGER NOT NULL
   ) WITHOUT ROWID;
   CREATE INDEX traces_failed ON traces (id, status) WHERE status NOT BETWEEN 200 AND 299;
   CREATE INDEX traces_writing ON traces (method) WHERE method <> 'GET';
   CREATE INDEX traces_drifted ON traces (id) WHERE drifted = 1;
   CREATE INDEX traces_replayed ON traces (id) WHERE replayed_from IS NOT NULL;
   CREATE TABLE details (id INTEGER PRIMARY KEY, rest TEXT NOT NULL, request_text TEXT NOT NULL, response_text TEXT NOT NULL);
   CREATE TABLE contracts (upstream TEXT PRIMARY KEY, revision TEXT NOT NULL, saved TEXT NOT NULL);
   CREATE TABLE chaos_rules (id TEXT PRIMARY KEY, hits INTEGER NOT NULL, rule TEXT NOT NULL);
   CREATE TABLE proxies (token TEXT PRIMARY KEY, pid INTEGER NOT NULL, control_port INTEGER NOT NULL, url TEXT NOT NULL);
   CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER NOT NULL);`,
  `DROP INDEX traces_failed;
   DROP INDEX traces_writing;
   CREATE INDEX traces_failed ON traces (id, status, method) WHERE status NOT BETWEEN 200 AND 299;
   CREATE INDEX traces_writing ON traces (method, id, status) WHERE method <> 'GET';
   CREATE TABLE tally (traces INTEGER NOT NULL);
   INSERT INTO tally SELECT count(*) FROM traces;
   CREATE TRIGGER trace_added AFTER INSERT ON traces BEGIN UPDATE tally SET traces = traces + 1; END;
   CREATE TRIGGER trace_removed AFTER DELETE ON traces BEGIN UPDATE tally SET traces = traces - 1; END;`,
  // A trigger on every insert cost a third of the time. `Traces.add` counts a batch at once.
  'DROP TRIGGER trace_added',
  'ALTER TABLE chaos_rules ADD claimed INTEGER NOT NULL DEFAULT 0',
];

export const openDatabase = (path: string): Database =>
  openStore(path, { name: 'trace store', applicationId: 0x4f4f5452, migrations: MIGRATIONS, pageSize: 16_384 });
