// A lease that is only polled, with Crown's default timings. Usage: FILE run|watch
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';

const [TTL_MS, STANDBY_MS, SPEAKER_MS, WATCH_MS] = [3000, 250, 1000, 150];
const [file, part] = process.argv.slice(2);
const db = new Sqlite(file);
const tell = (event) => console.log(JSON.stringify(event));
const lease = db.prepare('SELECT * FROM lease');
const extend = db.prepare('UPDATE lease SET owner = ?, expires = ?');
const publish = db.prepare(
  'UPDATE events SET published = 1 WHERE seq = (SELECT min(seq) FROM events WHERE NOT published)',
);

const tick = db.transaction(() => {
  const { owner, expires } = lease.get();
  const left = expires - Date.now();
  if (left > 0 && owner !== process.pid) return false;
  if (left < TTL_MS / 2) extend.run(process.pid, Date.now() + TTL_MS);
  publish.run();
  return true;
});

for (let wasSpeaking; part === 'run';) {
  const isSpeaking = tick.immediate();
  if (isSpeaking !== wasSpeaking) tell({ event: isSpeaking ? 'acquired' : 'standby' });
  wasSpeaking = isSpeaking;
  await sleep(isSpeaking ? SPEAKER_MS : STANDBY_MS);
}

for (let seen = 0; ; await sleep(WATCH_MS))
  for (const { seq } of db.prepare('SELECT seq FROM events WHERE published AND seq > ?').all(seen))
    tell({ event: 'publication', seq: (seen = seq) });
