import { messageOf } from '@onceover/contract';
import type { HeaderList } from '@onceover/recorder';
import type { App } from '../app/app.js';
import { AppError } from '../app/site.js';
import type { Cookies } from '../http/cookies.js';
import { send } from '../http/send.js';

const LIMIT_MS = 15_000;

/** Reads an `http:` store as the signed-in user, and not through the proxy. */
export async function fetchJson(location: string, app: App, cookies: Cookies): Promise<string> {
  const url = app.site.values.fillUrl(location, app.origin);
  const cookie = await cookies.headerFor(url);
  const headers: HeaderList = [['Accept', 'application/json']];
  if (cookie) headers.push(['Cookie', cookie]);
  const unreadable = (cause: string): never => {
    throw new AppError(
      'store_unreadable',
      `The state at ${location} ${cause}. It must answer a GET with JSON.`,
      app.site,
    );
  };
  const { status, body } = await send({ method: 'GET', url, headers }, { signal: AbortSignal.timeout(LIMIT_MS) }).catch(
    (error: unknown) => unreadable(`could not be read (${messageOf(error)})`),
  );
  return status < 300 ? body : unreadable(`answered with ${status}`);
}
