import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { eventually, freePort } from '../cli.js';
import { ROOT } from './pages.js';

/** Runs the example shop until the test ends, and gives its port. Its database is named after that. */
export async function serveShop({ temporary }, variant) {
  const port = await freePort();
  const env = { PORT: port, DB: join(temporary, `${port}.db`), VARIANT: variant };
  const shop = spawn(process.execPath, [join(ROOT, 'apps/examples/dist/checkout.js')], { env, stdio: 'ignore' });
  onTestFinished(async () => void (await once((shop.kill(), shop), 'exit')));
  await eventually(() => fetch(`http://127.0.0.1:${port}/`));
  return port;
}
