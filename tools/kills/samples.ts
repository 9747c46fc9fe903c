import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

export const SAMPLES = fileURLToPath(new URL('../test/samples/', import.meta.url));

/** Puts a sample such as `runs-1` in a home, as `runs.db`. */
export function unpackSample(sample: string, home: string): string {
  const file = join(home, sample.replace(/-\d+$/, '.db'));
  mkdirSync(home, { recursive: true });
  writeFileSync(file, gunzipSync(readFileSync(join(SAMPLES, `${sample}.db.gz`))), { mode: 0o600 });
  return file;
}

/** A HAR file of orders, each under the given mark. */
export function harOf(mark: string, count: number): string {
  const headers = [{ name: 'Content-Type', value: 'application/json' }];
  const entries = Array.from({ length: count }, (_, id) => ({
    startedDateTime: new Date(Date.UTC(2026, 0, 2) + id).toISOString(),
    request: {
      method: 'POST',
      url: `http://127.0.0.1:3000/orders?${mark}`,
      headers,
      postData: { text: '{"item":"thé"}' },
    },
    response: { status: 201, headers, content: { text: JSON.stringify({ id }) } },
  }));
  return JSON.stringify({ log: { version: '1.2', entries } });
}
