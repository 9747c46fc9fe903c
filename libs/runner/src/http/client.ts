import { headerOf, messageOf, type RequestSpec } from '@onceover/contract';
import type { Site } from '../app/site.js';
import { StepFailure } from '../step-failure.js';
import { buildRequest } from './build-request.js';
import { capture } from './capture.js';
import type { Cookies } from './cookies.js';
import { send, type HttpReply, type HttpRequest } from './send.js';

const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

function redirected(request: HttpRequest, { status }: HttpReply, location: string): HttpRequest {
  const url = new URL(location, request.url);
  const keepsBody = status >= 307;
  const isKept = ([name]: [string, string]): boolean =>
    (keepsBody || !/^content-/i.test(name)) &&
    (url.origin === request.url.origin || !/^(authorization|cookie|host)$/i.test(name));
  return { ...(keepsBody ? request : { method: 'GET' }), url, headers: request.headers.filter(isKept) };
}

/** Sends `request:` steps through the proxy, with cookies and redirects as a browser has them. */
export class HttpClient {
  constructor(
    readonly proxyPort: number,
    readonly cookies: Cookies,
    readonly site: Site,
    readonly origin: string,
  ) {}

  async #exchange(request: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    const cookie = [headerOf(request.headers, 'cookie'), await this.cookies.headerFor(request.url)].filter(Boolean);
    const headers = request.headers.filter(([name]) => name.toLowerCase() !== 'cookie');
    if (cookie.length > 0) headers.push(['Cookie', cookie.join('; ')]);
    const reply = await send({ ...request, headers }, { via: this.proxyPort, signal }).catch((error: unknown) => {
      throw new StepFailure(signal.aborted ? 'the app did not answer in time' : messageOf(error));
    });
    for (const [name, value] of reply.headers) if (name === 'set-cookie') await this.cookies.keep(request.url, value);
    return reply;
  }

  async perform(spec: RequestSpec, signal: AbortSignal): Promise<void> {
    let request = await buildRequest(spec, this.site, this.origin);
    const replies: HttpReply[] = [];
    for (;;) {
      const reply = await this.#exchange(request, signal);
      replies.push(reply);
      const location = headerOf(reply.headers, 'location');
      if (!location || !REDIRECTS.has(reply.status) || reply.status === spec.status) break;
      if (replies.length > MAX_REDIRECTS) throw new StepFailure(`it was redirected more than ${MAX_REDIRECTS} times`);
      request = redirected(request, reply, location);
    }
    const { status, body } = replies.at(-1)!;
    // A retry may rightly answer 200 where the first attempt answered 201.
    const isWanted = status === spec.status || (status < 400 && (spec.status ?? 0) < 400);
    if (!isWanted) throw new StepFailure(`it was answered with ${status} ${body.slice(0, 2000)}`.trim());
    await capture(spec.capture ?? {}, replies, this.site.values);
  }
}
