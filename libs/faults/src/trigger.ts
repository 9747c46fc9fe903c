import { isOnRoute, type Exchange, type Write } from '@onceover/contract';

export type Request = Pick<Exchange, 'method' | 'url' | 'step'>;

/**
 * Picks out one write of a journey. The function that it returns is told of each request in order of arrival, and is
 * true for exactly one of them.
 */
export function triggerOn(write: Write): (request: Request) => boolean {
  let seen = 0;
  return (request) => request.step >= write.step && isOnRoute(write, request) && seen++ === write.occurrence;
}
