// Writes as Hermes does, with its one-second busy timeout and no retry, until its input ends. Any failure ends it.
import { setImmediate as pause, setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';

const database = new Sqlite(process.argv[2], { timeout: 1000 });
database.pragma('synchronous = OFF');
const insert = database.prepare(
  "INSERT INTO messages (session_id, role, content, timestamp) VALUES ('s', 'user', ?, ?)",
);
let isOpen = true;
process.stdin.on('end', () => (isOpen = false)).resume();
let written = 0;
while (isOpen) {
  database.transaction(() => insert.run(`live ${written}`, written++)).immediate();
  if (written % 50 === 0) database.pragma('wal_checkpoint(TRUNCATE)');
  await (written % 5 ? pause() : sleep(3));
}
console.log(written);
