import { basename, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import type { Case, StoreLabel, StoreSpec } from '@onceover/contract';
import { createScratchDatabase, observeFiles, observeHttp, observeServer, observeSqlite } from '@onceover/observers';
import type { Observer, ServerKind } from '@onceover/observers';
import type { Site } from '../app/site.js';

export interface Store extends StoreLabel {
  kind: keyof typeof BACKENDS;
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

export interface OpenStore {
  observer: Observer;
  dispose?(): Promise<void>;
}

interface Backend {
  nameOf(location: string): string;
  isDisposable(location: string, launch: string, placeholder: string): boolean;
  open(store: Store, surroundings: Surroundings): Promise<OpenStore> | OpenStore;
}

const pathOf = ({ location }: Store, { testCase, values }: Site): string =>
  resolve(testCase.folder, values.fill(location));

const inFolder = { nameOf: (path: string) => basename(path), isDisposable: (path: string) => path.includes('{data}') };

const onServer = (kind: ServerKind): Backend => ({
  nameOf: () => kind,
  isDisposable: (_, launch, placeholder) =>
    launch.includes(`{${placeholder}}`) || launch.includes(`{${placeholder}_url}`),
  async open({ location, isDisposable, placeholder }, { site: { values } }) {
    const url = values.fill(location);
    const password = URL.canParse(url) ? new URL(url).password : '';
    if (password) values.secrets.add(unescape(password));
    if (!isDisposable) return { observer: observeServer({ kind, url }) };
    const scratch = await createScratchDatabase({ kind, url });
    values.set(placeholder, scratch.name).set(`${placeholder}_url`, scratch.url);
    return { observer: scratch.observer, dispose: () => scratch.drop() };
  },
});

const BACKENDS = {
  sqlite: {
    ...inFolder,
    open: (store, { site }) => ({
      observer: observeSqlite({
        path: pathOf(store, site),
        scratch: site.scratch.folder('baseline'),
        disposable: store.isDisposable,
      }),
    }),
  },
  file: {
    ...inFolder,
    open: (store, { site }) => ({ observer: observeFiles({ path: pathOf(store, site), name: store.name }) }),
  },
  postgres: onServer('postgres'),
  mysql: onServer('mysql'),
  http: {
    nameOf: (location) => basename(location.split('?')[0]!) || 'state',
    isDisposable: (_, launch) => /\{(data|database|database_url)\}/.test(launch),
    open: ({ name, location }, { fetchJson }) => ({ observer: observeHttp({ name, read: () => fetchJson(location) }) }),
  },
} satisfies Record<string, Backend>;

const kindOf = (spec: StoreSpec): Store['kind'] =>
  (Object.keys(BACKENDS) as Store['kind'][]).find((kind) => kind in spec)!;

export function storesOf({ state, app }: Case): Store[] {
  const launch = JSON.stringify(app);
  const stores: Store[] = [];
  let servers = 0;
  for (const spec of state) {
    const kind = kindOf(spec);
    const backend: Backend = BACKENDS[kind];
    const location = (spec as Record<string, string>)[kind]!;
    const wanted = spec.name ?? backend.nameOf(location);
    const name = stores.some((store) => store.name === wanted) ? `${wanted}-${stores.length + 1}` : wanted;
    if (kind === 'postgres' || kind === 'mysql') servers++;
    const placeholder = servers > 1 ? `database${servers}` : 'database';
    const isDisposable = Boolean(app.start) && backend.isDisposable(location, launch, placeholder);
    stores.push({ name, kind, trustsApp: kind === 'http', location, isDisposable, placeholder });
  }
  return stores;
}

export const openStore = async (store: Store, surroundings: Surroundings): Promise<OpenStore> =>
  (BACKENDS[store.kind] as Backend).open(store, surroundings);
