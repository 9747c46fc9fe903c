import { OnceoverError } from '@onceover/contract';

export type ServerKind = 'postgres' | 'mysql';

/** A scheme may name the app's driver, as in `postgresql+psycopg`. */
const SCHEMES = { postgres: /^postgres(ql)?(\+\w+)?:$/, mysql: /^(mysql2?|mariadb)(\+\w+)?:$/ };

/** Its errors never quote the URL, which may hold a password. */
export function parseServerUrl(kind: ServerKind, text: string, { needsDatabase }: { needsDatabase: boolean }): URL {
  const refuse = (cause: string): never => {
    throw new OnceoverError(
      'store_unreadable',
      `The ${kind} URL ${cause}. Write it as ${kind}://user:password@host:port/database, ` +
        'and percent-encode any of / ? # @ % in the password.',
    );
  };
  if (!URL.canParse(text)) refuse('is not a valid URL');
  const url = new URL(text);
  if (!SCHEMES[kind].test(url.protocol) || !url.href.startsWith(`${url.protocol}//`))
    refuse(`does not start with ${kind}://`);
  // A bare / ? or # in a password turns the user's name into the host, and the password into the rest.
  if (`${url.pathname || url.search}${url.hash}`.includes('@')) refuse('has an @ after the host');
  try {
    decodeURIComponent(url.username + url.password + url.pathname);
  } catch {
    refuse('has a % that starts no escape');
  }
  if (needsDatabase && !databaseOf(url)) refuse('names no database');
  return url;
}

export const databaseOf = (url: URL): string => decodeURIComponent(url.pathname.slice(1));

export function withDatabase(url: URL, name: string): URL {
  const changed = new URL(url);
  changed.pathname = `/${name}`;
  // Some drivers let a parameter overrule the path, which would send the app to the user's own database.
  for (const parameter of ['dbname', 'database', 'db'])
    if (changed.searchParams.has(parameter)) changed.searchParams.delete(parameter);
  return changed;
}
