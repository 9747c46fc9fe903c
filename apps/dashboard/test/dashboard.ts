import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually } from '../../cli/test/cli.js';
import { browse } from './browser.js';

/** The built CLI's dashboard, in a workspace. */
export async function dashboardIn(space) {
  const started = space.start(['dashboard', '--json'], { HERMES_HOME: join(space.cwd, 'hermes') });
  await eventually(() => expect(started.output.stdout).toContain('\n'));
  const { url, port, token } = JSON.parse(started.output.stdout);
  async function call(name, input = {}) {
    const response = await fetch(new URL(`/api/${name}`, url), {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: typeof input === 'string' ? input : JSON.stringify(input),
    });
    return { http: response.status, ...(await response.json()) };
  }
  return { ...started, url, port, token, call };
}

export async function pageIn(space) {
  const dashboard = await dashboardIn(space);
  return { ...dashboard, ...(await browse(dashboard.url)) };
}
