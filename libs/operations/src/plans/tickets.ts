import { randomUUID } from 'node:crypto';

const LIFETIME_MS = 5 * 60_000;

/** Approvals that a shell hands out once its user has said yes. Each runs one plan, once, within five minutes. */
export class Tickets {
  readonly #open = new Map<string, { digest: string; expiresAt: number }>();

  constructor(readonly now: () => number = Date.now) {}

  issue(digest: string): string {
    for (const [ticket, { expiresAt }] of this.#open) if (expiresAt <= this.now()) this.#open.delete(ticket);
    const ticket = randomUUID();
    this.#open.set(ticket, { digest, expiresAt: this.now() + LIFETIME_MS });
    return ticket;
  }

  /** Any attempt spends the ticket. */
  redeem(ticket: string, digest: string): boolean {
    const held = this.#open.get(ticket);
    this.#open.delete(ticket);
    return held?.digest === digest && held.expiresAt > this.now();
  }
}
