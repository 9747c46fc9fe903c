import { isAction, troubleOn, type Condition } from '@onceover/contract';
import { anyHolds, conditionsOf } from '../browser/conditions.js';
import type { Tab } from '../browser/tab.js';
import { pollUntil } from '../host/wait.js';
import { inputsBefore } from './inputs.js';
import type { Stage } from './stage.js';
import { formStands } from './standing-form.js';

/** Words that speak of the outcome. Anything else, such as an entry in a list, may show up with no word to the form. */
const SUCCESS =
  /\b(success|saved|created|added|updated|confirm|complete|done\b|sent\b|placed|posted|submitted|received|deleted|removed|thank)/i;
/** A dialog may fade out. */
const CLOSING_MS = 500;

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

  get #saysSuccess(): boolean {
    const { session, write } = this.stage;
    const typed = inputsBefore(session.run.testCase.journey, write.step).flatMap((step) =>
      step.kind === 'fill' ? [session.user.filled(step).operand.value] : [],
    );
    const isEcho = (text: string): boolean =>
      typed.some((value) => SUCCESS.test(value) && (value.includes(text) || text.includes(value)));
    return this.#waits.flat().some((wait) => 'see' in wait && SUCCESS.test(wait.see) && !isEcho(wait.see));
  }

  /** Whether a form that success puts away still waits for the user, whatever has come up around it. */
  async isFormStuck(): Promise<boolean> {
    const { session, write, fault, lessons } = this.stage;
    if (!lessons.clean.formsPutAway.has(write.step) || fault.beforeRetry === 'reload' || this.#saysSuccess)
      return false;
    return !(await pollUntil(async () => !(await formStands(session, write.step)), CLOSING_MS));
  }

  async isShown(screen: string): Promise<boolean> {
    if (!(await this.#readsAsSuccess(screen))) return false;
    // What shows of a write that never arrived is the page's own claim, and it is held to that.
    return this.stage.attempts.every(({ fate }) => fate === 'dropped') || !(await this.isFormStuck());
  }

  async #readsAsSuccess(screen: string): Promise<boolean> {
    if (this.showsTrouble(screen) || !(await this.#waitsHold())) return false;
    if (this.#seesText) return true;
    // With no words to look for, the page confirms by saying what it says after a clean run, and nothing else.
    const clean = new Set(linesOf(this.#cleanScreen));
    const news = linesOf(screen).filter((line) => !this.#linesBefore.has(line));
    return (this.isDeclared || news.length > 0) && news.every((line) => clean.has(line));
  }
}
