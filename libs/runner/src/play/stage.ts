import { isOnRoute, type Exchange, type ScenarioEvidence, type TimelineEvent, type Write } from '@onceover/contract';
import type { Fault, Point } from '@onceover/faults';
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

export interface Scenario {
  fault: Fault;
  write: Write;
  point?: Point;
  /** The tables that the write changes and that can be gated. */
  tables: string[];
}

/** Thrown by a move that finds that its scenario cannot be played after all. */
export class NotApplicable extends Error {}

/** One fault on one write, as it is being played. */
export class Stage {
  readonly timeline: TimelineEvent[] = [];
  readonly fault: Fault;
  readonly write: Write;
  fired: ScenarioEvidence['fired'];
  isPlaying = false;
  /** The request that the fault took went on to the app before any other party acted. */
  wentStraightOn = false;
  /** Where the requests begin that the client sent once the schedule had been played. */
  retriesFrom = Infinity;
  /** Activates the control that sent the write, without waiting for anything. */
  activateAgain: (() => Promise<void>) | undefined;

  constructor(
    readonly session: Session,
    readonly scenario: Scenario,
    readonly lessons: Lessons,
  ) {
    this.fault = scenario.fault;
    this.write = scenario.write;
  }

  note(actor: TimelineEvent['actor'], text: string, marks?: Pick<TimelineEvent, 'to' | 'isLost' | 'isFault'>): void {
    this.timeline.push({ at: this.session.wire.elapsedMs, actor, text, ...marks });
  }

  #attemptsFrom(index: number): Exchange[] {
    const { wire, sanitizer } = this.session;
    return wire.exchanges
      .slice(index)
      .filter((one) => one.step === this.write.step && isOnRoute(this.write, sanitizer.address(one)));
  }

  /** The request that the fault took, and every later one on its route. */
  get attempts(): Exchange[] {
    return this.#attemptsFrom(this.fired?.exchange ?? Infinity);
  }

  get retries(): Exchange[] {
    return this.#attemptsFrom(this.retriesFrom);
  }
}
