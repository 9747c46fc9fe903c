import { basename, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { locateStore, type Case, type Locator, type StoreKind, type StoreLabel } from '@onceover/contract';
import { openObserver, type OpenObserver } from '@onceover/observers';
import type { Site } from '../app/site.js';

interface Store extends StoreLabel {
  kind: StoreKind;
  locator: Locator;
  location: string;
  /** Whether each scenario gets one of its own, which may then be gated. */
  isDisposable: boolean;
  /** For a database server: the placeholder that hands the scratch database to the app. */
  placeholder: string;
}

export interface Surroundings {
  site: Site;
  fetchJson(location: string): Promise<string>;
}

/** What follows from the way that a case locates a store, whatever its kind. */
interface Rules {
  nameOf(location: string, kind: StoreKind): string;
  /** `launch` is the case's `app:` as text. */
  isDisposable(location: string, launch: string, placeholder: string): boolean;
  /** The location as one scenario has it. */
  resolve(location: string, site: Site): string;
}

const LOCATORS: Record<Locator, Rules> = {
  path: {
    nameOf: (path) => basename(path),
    isDisposable: (path) => path.includes('{data}'),
    resolve: (path, { testCase, values }) => resolve(testCase.folder, values.fill(path)),
  },
  server: {
    nameOf: (_, kind) => kind,
    isDisposable: (_, launch, placeholder) =>
      launch.includes(`{${placeholder}}`) || launch.includes(`{${placeholder}_url}`),
    resolve(location, { values }) {
      const url = values.fill(location);
      const password = URL.canParse(url) ? new URL(url).password : '';
      if (password) values.secrets.add(unescape(password));
      return url;
    },
  },
  endpoint: {
    nameOf: (location) => basename(location.split('?')[0]!) || 'state',
    isDisposable: (_, launch) => /\{(data|database|database_url)\}/.test(launch),
    // It is filled in at each read, since it may hold a value that a step captures.
    resolve: (location) => location,
  },
};

export function storesOf({ state, app }: Case): Store[] {
  const launch = JSON.stringify(app);
  const stores: Store[] = [];
  let servers = 0;
  for (const spec of state) {
    const { kind, locator, location } = locateStore(spec);
    const wanted = spec.name ?? LOCATORS[locator].nameOf(location, kind);
    const name = stores.some((store) => store.name === wanted) ? `${wanted}-${stores.length + 1}` : wanted;
    if (locator === 'server') servers++;
    const placeholder = servers > 1 ? `database${servers}` : 'database';
    const isDisposable = Boolean(app.start) && LOCATORS[locator].isDisposable(location, launch, placeholder);
    stores.push({ name, kind, locator, trustsApp: locator === 'endpoint', location, isDisposable, placeholder });
  }
  return stores;
}

export async function openStore(store: Store, { site, fetchJson }: Surroundings): Promise<OpenObserver> {
  const { name, kind, locator, location, isDisposable, placeholder } = store;
  const { observer, database } = await openObserver(kind, {
    name,
    location: LOCATORS[locator].resolve(location, site),
    disposable: isDisposable,
    scratchFolder: () => site.scratch.folder('baseline'),
    fetchJson,
  });
  if (database) site.values.set(placeholder, database.name).set(`${placeholder}_url`, database.url);
  return { observer, database };
}
