import type { BrowserContext } from 'playwright-core';
import type { CookieJar } from 'tough-cookie';

export interface Cookies {
  headerFor(url: URL): Promise<string>;
  keep(url: URL, setCookie: string): Promise<void>;
}

/** The library is loaded with the first cookie: most APIs set none. */
export function cookieJar(): Cookies {
  let jar: CookieJar | undefined;
  return {
    headerFor: async (url) => (await jar?.getCookieString(url.href)) ?? '',
    async keep(url, setCookie) {
      const { CookieJar } = await import('tough-cookie');
      await (jar ??= new CookieJar()).setCookie(setCookie, url.href, { ignoreError: true });
    },
  };
}

/** In a journey with both kinds of step, a sign-in by either one holds for the other. */
export function browserCookies(context: BrowserContext): Cookies {
  return {
    headerFor: async (url) => (await context.cookies(url.href)).map(({ name, value }) => `${name}=${value}`).join('; '),
    async keep(url, setCookie) {
      const { Cookie, defaultPath } = await import('tough-cookie');
      const cookie = Cookie.parse(setCookie);
      if (!cookie) return;
      const { key: name, value, httpOnly, secure } = cookie;
      const expiry = cookie.expiryTime() ?? Infinity;
      const expires = expiry === Infinity ? -1 : Math.max(1, expiry / 1000);
      const path = cookie.path ?? defaultPath(url.pathname);
      await context.addCookies([{ name, value, domain: url.hostname, path, httpOnly, secure, expires }]);
    },
  };
}
