import { useSyncExternalStore } from 'react';

type Query = Record<string, string | number | undefined>;

export interface Route {
  view: string;
  id?: string;
  query: Record<string, string>;
}

let ownPath: string | undefined;

/** For a host whose own routes are in the fragment. The views then share one path, as `#/path?view=…`. */
export const keepRoutesUnder = (path: string): void => void (ownPath = path);

/** `#/view?id=…`: the fragment alone, so that the views work under any host's path. */
export function link(view: string, query: Query = {}): string {
  const all = Object.entries(ownPath ? { view, ...query } : query);
  const given = all.filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${ownPath ?? `/${view}`}${search && `?${search}`}`;
}

/** The view is empty at the start, and wherever the host shows a page of its own. */
export function routeOf(fragment: string): Route {
  const [, path = '/', search] = /^#(\/[^?]*)\??(.*)/.exec(fragment) ?? [];
  if (ownPath && path !== ownPath) return { view: '', query: {} };
  const { view = '', ...query } = Object.fromEntries(new URLSearchParams(search));
  return { view: ownPath ? view : path.slice(1), id: query.id, query };
}

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

export const useRoute = (): Route => routeOf(useSyncExternalStore(subscribe, () => location.hash));
