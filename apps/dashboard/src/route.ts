import { useSyncExternalStore } from 'react';

type Query = Record<string, string | number | undefined>;

export interface Route {
  view: string;
  id?: string;
  query: Record<string, string>;
}

/** `#/view?id=…`: the fragment alone, so that the views work under any host's path. */
export function link(view: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${view}${search && `?${search}`}`;
}

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

export function useRoute(): Route {
  const [, view, search] = /^#\/(\w*)\??(.*)/.exec(useSyncExternalStore(subscribe, () => location.hash)) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  return { view: view || 'runs', id: query.id, query };
}
