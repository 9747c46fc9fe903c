import { isOnRoute, type Exchange, type ScenarioEvidence, type TimelineEvent, type Write } from '@onceover/contract';
import type { Fault } from '@onceover/faults';
import type { Profile } from '@onceover/scorer';
import type { Session } from '../session/session.js';
import type { CleanPass } from './clean-pass.js';

/** What the clean runs taught. */
export interface Lessons {
  profile: Profile;
  clean: CleanPass;
  /** How long to wait after a write for all of its effect. */
  settleMs: number;
}

/** One fault on one write, as it is being played. */
export class Stage {
  readonly timeline: TimelineEvent[] = [];
  fired: ScenarioEvidence['fired'];
  isPlaying = false;

  constructor(
    readonly session: Session,
    readonly fault: Fault,
    readonly write: Write,
    readonly lessons: Lessons,
  ) {}

  note(actor: TimelineEvent['actor'], text: string, at = this.session.wire.elapsedMs): void {
    this.timeline.push({ at, actor, text });
  }

  /** The attempts at the write since the one that the fault took. */
  get retries(): Exchange[] {
    const since = this.session.wire.exchanges.slice((this.fired?.exchange ?? Infinity) + 1);
    return since.filter(
      (exchange) =>
        exchange.step === this.write.step && isOnRoute(this.write, this.session.sanitizer.address(exchange)),
    );
  }
}
