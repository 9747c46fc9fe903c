import { METHODS } from 'node:http';
import { OnceoverError } from '@onceover/contract';
import { isSpent, type ChaosRule } from '@onceover/faults';
import type { Context } from '../operation.js';
import type { RuleInput } from './chaos-declarations.js';
import type { Rule } from './schemas.js';
import { badInput, durationOf, methodOf } from './inputs.js';
import { changeStore, withStore } from './store.js';

export const shown = (rule: ChaosRule): Rule => ({ ...rule, active: !isSpent(rule) });

export async function add({ expires, ...given }: RuleInput, { caller }: Context): Promise<Rule> {
  const method = methodOf(given.method);
  if (method && !METHODS.includes(method)) throw badInput('method', `"${method}" is not an HTTP method such as POST.`);
  if (given.latencyMs === 0 && (given.fault === 'latency' || given.fault === 'slow_body'))
    throw badInput('latencyMs', `${given.fault} needs a time above 0, such as --latency-ms 2000.`);
  if (given.fault === 'duplicate' && caller !== 'person')
    throw new OnceoverError(
      'forbidden',
      'A duplicate repeats real writes. Ask the user to add this rule in a terminal.',
    );
  const expiresAt = new Date(Date.now() + durationOf('expires', expires)).toISOString();
  return changeStore((store) => shown(store.rules.add({ ...given, method, expiresAt })));
}

export const list = (): Promise<{ rules: Rule[] }> => withStore((store) => ({ rules: store.rules.list().map(shown) }));

export const remove = ({ id }: { id?: string }): Promise<{ removed: number }> =>
  changeStore((store) => {
    const removed = store.rules.remove(id);
    if (id && removed === 0)
      throw new OnceoverError('not_found', `There is no rule "${id}". "onceover chaos list" shows them.`);
    return { removed };
  });
