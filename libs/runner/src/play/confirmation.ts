import { isAction, troubleOn, type Condition } from '@onceover/contract';
import { anyHolds, conditionsOf } from '../browser/conditions.js';
import type { Tab } from '../browser/tab.js';
import type { Stage } from './stage.js';

/** Lines of a screen, with whatever holds a digit evened out. */
const linesOf = (screen: string): string[] =>
  screen
    .split('\n')
    .map((line) => line.replace(/\S*\d\S*/g, '#').trim())
    .filter(Boolean);

/** Tells whether the page is telling the user that the write went through. */
export class Confirmation {
  /** The waits between the step that sends the write and the next action. */
  readonly #waits: Condition[][];
  readonly #cleanScreen: string;
  #linesBefore = new Set<string>();
  /** Whether those waits can tell success from failure: they did not all hold beforehand. */
  isDeclared = false;

  constructor(
    readonly stage: Stage,
    readonly tab: Tab,
  ) {
    const { session, write, lessons } = stage;
    const later = session.run.testCase.journey.slice(write.step + 1);
    const nextAction = later.findIndex(isAction);
    const following = nextAction < 0 ? later : later.slice(0, nextAction);
    this.#waits = following.map((step) => conditionsOf(session.user.filled(step))).filter((any) => any.length > 0);
    this.#cleanScreen = lessons.clean.screens.get(write.step) ?? '';
  }

  async #waitsHold(): Promise<boolean> {
    for (const conditions of this.#waits) if (!(await anyHolds(this.tab, conditions))) return false;
    return true;
  }

  async screen(): Promise<string> {
    return this.stage.session.sanitizer.screen(await this.tab.screen());
  }

  async lookBeforeAction(): Promise<void> {
    this.isDeclared = !(await this.#waitsHold());
    if (!this.#seesText) this.#linesBefore = new Set(linesOf(await this.screen()));
  }

  get #seesText(): boolean {
    return this.isDeclared && this.#waits.some((any) => any.every((condition) => 'see' in condition));
  }

  showsTrouble(screen: string): boolean {
    return this.tab.showsErrorPage || troubleOn(screen, this.#cleanScreen) !== undefined;
  }

  async isShown(screen: string): Promise<boolean> {
    if (this.showsTrouble(screen) || !(await this.#waitsHold())) return false;
    if (this.#seesText) return true;
    // With no words to look for, the page confirms by saying what it says after a clean run, and nothing else.
    const clean = new Set(linesOf(this.#cleanScreen));
    const news = linesOf(screen).filter((line) => !this.#linesBefore.has(line));
    return (this.isDeclared || news.length > 0) && news.every((line) => clean.has(line));
  }
}
