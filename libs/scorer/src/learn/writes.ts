import { isOnRoute, isSuccess, pathOf, type Exchange, type Pass, type Write } from '@onceover/contract';
import { writesIn } from './payload.js';

/** Ids, slugs made from the intent, and masked tokens. `v1` and `oauth2` are names, and so is `my%20first%20list`. */
const isVariable = (segment: string): boolean =>
  /^\d+$|\d.*\d|[{[]|%[57]B/i.test(segment.replace(/%(?![57]B)[\dA-F]{2}/gi, '-'));

function routeOf(exchange: Exchange, twin: Exchange | undefined): string {
  const segments = pathOf(exchange.url).split('/');
  const others = twin?.method === exchange.method ? pathOf(twin.url).split('/') : [];
  const differs = (segment: string, index: number): boolean =>
    others.length === segments.length && others[index] !== segment;
  return segments.map((segment, index) => (isVariable(segment) || differs(segment, index) ? '*' : segment)).join('/');
}

/** The journey's writes, in the order of the first clean run. */
export function findWrites([first, second]: [Pass, Pass]): Write[] {
  const [sent, twins] = [writesIn(first), writesIn(second)];
  const paths = new Set(twins.map(({ url }) => pathOf(url)));
  return sent.map((exchange, index) => {
    const { step, method } = exchange;
    const route = routeOf(exchange, paths.has(pathOf(exchange.url)) ? undefined : twins[index]);
    const earlier = sent.slice(0, index).filter((other) => other.step === step && isOnRoute({ method, route }, other));
    return { index, step, method, route, occurrence: earlier.length };
  });
}

export const labelOf = ({ method, route }: Write): string => `${method} ${route}`;

/** Every attempt that a pass made at a write. */
export const attemptsAt = (write: Write, pass: Pass): Exchange[] =>
  pass.exchanges
    .filter((exchange) => exchange.step === write.step && isOnRoute(write, exchange))
    .slice(write.occurrence);

export const isAccepted = (exchange: Exchange | undefined): boolean => isSuccess(exchange?.reply);
