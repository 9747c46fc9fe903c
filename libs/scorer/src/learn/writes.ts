import { isOnRoute, isSuccess, type Exchange, type Pass, type Write } from '@onceover/contract';
import { writesIn } from './payload.js';
import { routeOf } from './route.js';

/** The journey's writes, in the order of the first clean run. */
export function findWrites(passes: [Pass, Pass]): Write[] {
  const [sent, twins] = [writesIn(passes[0]), writesIn(passes[1])];
  return sent.map((exchange, index) => {
    const { step } = exchange;
    const route = routeOf(exchange, twins[index], passes);
    const earlier = sent.slice(0, index).filter((other) => other.step === step && isOnRoute(route, other));
    return { index, step, ...route, occurrence: earlier.length };
  });
}

/** The route as a reader sees it. */
export function labelOf({ method, route, query = {} }: Write): string {
  const parameters = Object.entries(query).flatMap(([name, value]) =>
    value === null ? [] : [value ? `${name}=${value}` : name],
  );
  return `${method} ${route}${parameters.length > 0 ? `?${parameters.join('&')}` : ''}`;
}

/** Every attempt that a pass made at a write. */
export const attemptsAt = (write: Write, pass: Pass): Exchange[] =>
  pass.exchanges
    .filter((exchange) => exchange.step === write.step && isOnRoute(write, exchange))
    .slice(write.occurrence);

export const isAccepted = (exchange: Exchange | undefined): boolean => isSuccess(exchange?.reply);
