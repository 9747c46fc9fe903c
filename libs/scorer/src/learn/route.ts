import { isOnRoute, isWriteMethod, pathOf, queryOf, ROUTING_PARAMETERS } from '@onceover/contract';
import type { Exchange, Pass, Write } from '@onceover/contract';
import { writesIn } from './payload.js';

type Route = Pick<Write, 'method' | 'route' | 'query'>;

/** A client may change these between the attempts at one write. */
const ATTEMPT_PARAMETER = /retr(y|ie)|attempt|again|resen[dt]/i;

/** Ids, slugs made from the intent, and masked tokens. `v1` and `oauth2` are names, and so is `my%20first%20list`. */
const isVariable = (segment: string): boolean =>
  /^\d+$|\d.*\d|[{[]|%[57]B/i.test(segment.replace(/%(?![57]B)[\dA-F]{2}/gi, '-'));

/** Puts `*` for each segment that is variable, or is another in `twin`. */
function patternOf(text: string, twin = text): string {
  const [segments, others] = [text.split('/'), twin.split('/')];
  const differs = (segment: string, index: number): boolean =>
    others.length === segments.length && others[index] !== segment;
  return segments.map((segment, index) => (isVariable(segment) || differs(segment, index) ? '*' : segment)).join('/');
}

/**
 * The parameters that choose what the app does: those with the usual names, and those whose words tell requests to this
 * path apart. `first` and `second` are those requests in each clean run.
 */
function routingQuery(url: string, twinUrl: string, [first, second]: Exchange[][]): NonNullable<Write['query']> {
  const sent = queryOf(url);
  const valuesOf = (name: string, requests: Exchange[]): (string | null)[] =>
    requests.map((request) => queryOf(request.url).get(name));
  const isWord = (name: string, value: string | null): boolean =>
    value !== null && patternOf(value) !== '*' && valuesOf(name, second!).includes(value);
  const writes = first!.filter(({ method }) => isWriteMethod(method));
  const routes = (name: string): boolean => {
    if (ROUTING_PARAMETERS.includes(name)) return sent.has(name);
    const words = new Set(valuesOf(name, first!).filter((value) => isWord(name, value)));
    if (words.size === 0 || isVariable(name) || ATTEMPT_PARAMETER.test(name)) return false;
    const isBareName = sent.get(name) === '';
    return isBareName || words.size > 1 || valuesOf(name, writes).includes(null);
  };
  const names = new Set([...sent.keys(), ...writes.flatMap((write) => [...queryOf(write.url).keys()])]);
  const patternFor = (name: string): string | null => {
    const value = sent.get(name);
    const twin = valuesOf(name, second!).includes(value) ? undefined : queryOf(twinUrl).get(name);
    return value && patternOf(value, twin ?? value);
  };
  return Object.fromEntries([...names].filter(routes).map((name) => [name, patternFor(name)]));
}

/** What a write's address keeps from run to run. `twin` is the write in its place in the second clean run. */
export function routeOf(write: Exchange, twin: Exchange | undefined, passes: [Pass, Pass]): Route {
  const { method, url } = write;
  const twinUrl = twin?.method === method ? twin.url : url;
  const isRepeated = writesIn(passes[1]).some((other) => pathOf(other.url) === pathOf(url));
  const route = patternOf(pathOf(url), pathOf(isRepeated ? url : twinUrl));
  const neighbours = passes.map(({ exchanges }) =>
    exchanges.filter((other) => isOnRoute({ method: other.method, route }, other)),
  );
  return { method, route, query: routingQuery(url, twinUrl, neighbours) };
}
