import type { Finding } from '@onceover/drift';
import type { Trace, TraceRow } from '../store/trace.js';

/** A stored trace in brief, masked as it is in the store. */
export interface TraceNotice extends Pick<TraceRow, 'id' | 'method' | 'path' | 'status' | 'latencyMs' | 'chaosRule'> {
  driftCount: number;
  findings: Pick<Finding, 'kind' | 'field' | 'severity'>[];
  /** How many traces since the last notice got none. */
  skipped: number;
}

/** Drifted traces have a share of their own, so that plain traffic cannot crowd them out. */
const PER_SECOND = { plain: 20, drifted: 10 };
const MOST_FINDINGS = 10;
const LONGEST_PATH = 200;

/** Picks the traces that listeners hear of. It runs in the scribe's thread, where the rest cost the proxy nothing. */
export class Bulletin {
  #notices: TraceNotice[] = [];
  #left = { ...PER_SECOND };
  #refilledAt = -Infinity;
  #skipped = 0;

  constructor(readonly now: () => number = () => performance.now()) {}

  note(trace: Trace): void {
    // It comes again when it has ended.
    if (trace.outcome === 'open') return;
    const share = trace.drifted ? 'drifted' : 'plain';
    if (this.#left[share] === 0) return void this.#skipped++;
    this.#left[share]--;
    const { id, method, path, status, latencyMs, chaosRule, findings } = trace;
    this.#notices.push({
      id,
      method,
      path: path.slice(0, LONGEST_PATH),
      status,
      latencyMs,
      chaosRule,
      driftCount: findings.length,
      findings: findings.slice(0, MOST_FINDINGS).map(({ kind, field, severity }) => ({ kind, field, severity })),
      skipped: this.#skipped,
    });
    this.#skipped = 0;
  }

  /** Starts a batch, and gives the list that its notices go into. */
  begin(): TraceNotice[] {
    if (this.now() - this.#refilledAt >= 1000) [this.#left, this.#refilledAt] = [{ ...PER_SECOND }, this.now()];
    return (this.#notices = []);
  }
}
