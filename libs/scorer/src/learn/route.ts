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
  const queriesOf = (requests: Exchange[]): URLSearchParams[] => requests.map((request) => queryOf(request.url));
  const [inFirst, inSecond] = [queriesOf(first!), queriesOf(second!)];
  const inWrites = inFirst.filter((_, index) => isWriteMethod(first![index]!.method));
  const valuesOf = (name: string, queries: URLSearchParams[]): Set<string | null> =>
    new Set(queries.map((query) => query.get(name)));
  const routes = (name: string): boolean => {
    if (ROUTING_PARAMETERS.includes(name)) return sent.has(name);
    if (isVariable(name) || ATTEMPT_PARAMETER.test(name)) return false;
    const again = valuesOf(name, inSecond);
    const words = [...valuesOf(name, inFirst)].filter(
      (value) => value !== null && again.has(value) && patternOf(value) !== '*',
    );
    const isBareName = sent.get(name) === '';
    return words.length > 0 && (isBareName || words.length > 1 || valuesOf(name, inWrites).has(null));
  };
  const names = new Set([sent, ...inWrites].flatMap((query) => [...query.keys()]));
  const patternFor = (name: string): string | null => {
    const value = sent.get(name);
    const twin = valuesOf(name, inSecond).has(value) ? undefined : queryOf(twinUrl).get(name);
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
