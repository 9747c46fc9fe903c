import { OnceoverError } from '@onceover/contract';
import type { Context } from '../operation.js';
import type { Plan } from './plan.js';

/** Nothing ran. `plan` is what would have, for the shell to show. */
export class NotApproved extends OnceoverError {
  constructor(
    code: 'approval_required' | 'approval_mismatch' | 'declined',
    message: string,
    readonly plan: Plan,
  ) {
    super(code, message);
  }
}

/** Nothing ran, since the shell wanted only the plan. The call itself will need no approval. */
export class ApprovalWaived extends Error {}

/**
 * Returns only if this very plan was approved. A person may give its digest. A model or a page has seen that digest
 * too, so it needs a ticket from its shell, or the shell's own question to the user.
 */
export async function requireApproval(plan: Plan, given: string | undefined, context: Context): Promise<void> {
  const isPerson = context.caller === 'person';
  const mend = isPerson
    ? `Read the plan, then add: --approve ${plan.digest}`
    : 'Ask the user to approve the plan, or to run it in a terminal.';
  if (given !== undefined) {
    if (context.tickets?.redeem(given, plan.digest) || (isPerson && given === plan.digest)) return;
    if (isPerson || !context.confirm)
      throw new NotApproved('approval_mismatch', `Nothing ran: that is no approval of this plan. ${mend}`, plan);
  }
  if (!context.confirm) throw new NotApproved('approval_required', `Nothing ran: this needs approval. ${mend}`, plan);
  if (!(await context.confirm(plan))) throw new NotApproved('declined', 'Nothing ran: the plan was declined.', plan);
}
