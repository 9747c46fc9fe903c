import { createHash } from 'node:crypto';

/**
 * One move on a live request. `deliver` and `lose` are those of a recovery run.
 *
 * - `pass`: stream to the app and back. `refuse`: answer with the rule's status.
 * - `truncate`, `drip`: answer with the first half of the delivered reply, or with all of it slowly.
 * - `reset`: reset the client's connection. `hang`: never answer.
 */
export type ChaosMove = 'deliver' | 'lose' | 'pass' | 'refuse' | 'truncate' | 'drip' | 'reset' | 'hang';

export const CHAOS_MOVES = {
  status: ['refuse'],
  latency: ['pass'],
  truncate: ['deliver', 'truncate'],
  reset: ['reset'],
  hang: ['hang'],
  slow_body: ['deliver', 'drip'],
  lost_reply: ['deliver', 'lose'],
  duplicate: ['deliver', 'pass'],
} as const satisfies Record<string, readonly ChaosMove[]>;
export type ChaosFault = keyof typeof CHAOS_MOVES;

export interface ChaosRule {
  id: string;
  fault: ChaosFault;
  /** Absent: any method. */
  method?: string;
  /** A path and all below it. `*` and `{name}` stand for one segment. */
  route: string;
  /** Absent: every proxy. */
  port?: number;
  status: number;
  retryAfter?: number;
  body?: string;
  /** The wait before the first move. For `slow_body`, how long the body takes. */
  latencyMs: number;
  probability: number;
  seed: number;
  /** Stop after this many hits. */
  first?: number;
  expiresAt: string;
  hits: number;
}

const segmentsOf = (path: string): string[] => path.split('?', 1)[0]!.split('/').filter(Boolean);

function matches({ method, route }: ChaosRule, request: { method: string; path: string }): boolean {
  if (method !== undefined && method !== request.method) return false;
  const segments = segmentsOf(request.path);
  return segmentsOf(route).every((part, index) =>
    /^(?:\*|\{.*\})$/.test(part) ? index < segments.length : part === segments[index],
  );
}

/** A number from 0 up to 1 that depends only on the seed and on how many requests have matched. */
const roll = (seed: number, turn: number): number =>
  createHash('sha256').update(`${seed} ${turn}`).digest().readUInt32BE() / 2 ** 32;

export const isSpent = ({ first = Infinity, hits, expiresAt }: ChaosRule, now = Date.now()): boolean =>
  hits >= first || now >= Date.parse(expiresAt);

/** Takes one of a rule's first N hits, where several engines share them. False if none is left. */
export type Claim = (rule: ChaosRule) => boolean;

/** Decides which rule fires on each request. The same requests in the same order give the same answers. */
export class ChaosEngine {
  #armed: { rule: ChaosRule; turns: number }[] = [];
  #claim: Claim = () => true;

  /** Rules are tried in this order. One that was armed before keeps its counts. */
  arm(rules: ChaosRule[], claim = this.#claim): void {
    this.#claim = claim;
    const before = new Map(this.#armed.map((armed) => [armed.rule.id, armed]));
    this.#armed = rules.map((rule) => before.get(rule.id) ?? { rule: { ...rule }, turns: 0 });
  }

  pick(request: { method: string; path: string }, now?: number): ChaosRule | undefined {
    for (const armed of this.#armed) {
      const { rule } = armed;
      if (isSpent(rule, now) || !matches(rule, request) || roll(rule.seed, armed.turns++) >= rule.probability) continue;
      if (rule.first !== undefined && !this.#claim(rule)) {
        rule.hits = rule.first;
        continue;
      }
      rule.hits++;
      return rule;
    }
    return undefined;
  }
}
