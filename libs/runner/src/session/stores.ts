import { basename, resolve } from 'node:path';
import { messageOf, OnceoverError, suggest } from '@onceover/contract';
import type { Case, Delta, Probes, StoreLabel, StoreSpec } from '@onceover/contract';
import { observeHttp, observeSqlite, type Observer } from '@onceover/observers';
import type { App } from '../app/app.js';
import { AppError } from '../app/site.js';
import type { Cookies } from '../http/cookies.js';
import { send } from '../http/send.js';

const HTTP_LIMIT_MS = 15_000;

export function labelStores({ state }: Case): StoreLabel[] {
  const names = state.map(
    (store) => store.name ?? (basename(('sqlite' in store ? store.sqlite : store.http).split('?')[0]!) || 'state'),
  );
  return state.map((store, index) => ({
    name: names.indexOf(names[index]!) === index ? names[index]! : `${names[index]}-${index + 1}`,
    kind: 'sqlite' in store ? 'sqlite' : 'http',
    trustsApp: 'http' in store,
  }));
}

async function fetchState(location: string, app: App, cookies: Cookies): Promise<string> {
  const url = app.site.values.fillUrl(location, app.origin);
  const cookie = await cookies.headerFor(url);
  const unreadable = (cause: string): never => {
    throw new AppError(
      'store_unreadable',
      `The state at ${location} ${cause}. It must answer a GET with JSON.`,
      app.site,
    );
  };
  const { status, body } = await send(
    {
      method: 'GET',
      url,
      headers: [['Accept', 'application/json'], ...(cookie ? [['Cookie', cookie] as [string, string]] : [])],
    },
    { signal: AbortSignal.timeout(HTTP_LIMIT_MS) },
  ).catch((error: unknown) => unreadable(`could not be read (${messageOf(error)})`));
  return status < 300 ? body : unreadable(`answered with ${status}`);
}

function observe(store: StoreSpec, name: string, app: App, cookies: Cookies): Observer {
  const { testCase, values, scratch } = app.site;
  if ('http' in store) return observeHttp({ name, read: () => fetchState(store.http, app, cookies) });
  return observeSqlite({
    path: resolve(testCase.folder, values.fill(store.sqlite)),
    scratch: scratch.folder('baseline'),
  });
}

/** All of a case's stores, read as one. With several, a table is called `store:table`. */
export class Stores {
  readonly #observers: Map<string, Observer>;
  #last: { parts: Delta[]; whole: Delta } | undefined;

  constructor(
    readonly app: App,
    cookies: Cookies,
  ) {
    const { testCase } = app.site;
    const labels = labelStores(testCase);
    this.#observers = new Map(
      labels.map(({ name }, index) => [name, observe(testCase.state[index]!, name, app, cookies)]),
    );
  }

  async mark(): Promise<void> {
    for (const observer of this.#observers.values()) await observer.mark();
  }

  /** Gives the same array for as long as nothing changes. */
  async changes(): Promise<Delta> {
    const parts = await Promise.all([...this.#observers.values()].map((observer) => observer.changes()));
    if (parts.length === 1) return parts[0]!;
    if (!this.#last?.parts.every((part, index) => part === parts[index])) {
      const names = [...this.#observers.keys()];
      const whole = parts.flatMap((part, index) => part.map((t) => ({ ...t, table: `${names[index]}:${t.table}` })));
      this.#last = { parts, whole };
    }
    return this.#last.whole;
  }

  assertPresent(): void {
    for (const observer of this.#observers.values()) {
      const absence = observer.absence();
      if (absence)
        throw new AppError('store_missing', `${absence} Make state: name the file that the app writes.`, this.app.site);
    }
  }

  #named(name: string | undefined): Observer {
    const [first] = this.#observers.values();
    const observer = name === undefined ? first : this.#observers.get(name);
    if (observer) return observer;
    throw new OnceoverError(
      'bad_query',
      `expect: names the store "${name}". ${suggest(name!, [...this.#observers.keys()])}`,
    );
  }

  /** Reads what the case's `expect:` entries ask about. */
  async probe(): Promise<Probes> {
    const { testCase, values } = this.app.site;
    const inSql = (text: string): string => values.fill(text, (value) => value.replaceAll("'", "''"));
    const probes: Probes = { rows: [], sql: [] };
    for (const { store, table, where } of testCase.expect.rows)
      probes.rows.push(await this.#named(store).rows(table, where && inSql(where)));
    for (const { store, query } of testCase.expect.sql) {
      const observer = this.#named(store);
      if (!observer.query) throw new OnceoverError('bad_query', 'expect.sql needs a database. Name one with store:.');
      probes.sql.push(await observer.query(inSql(query)));
    }
    return probes;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#observers.values()].map((observer) => observer.close()));
  }
}
