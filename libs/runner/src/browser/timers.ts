/**
 * A page may retry by itself after a back-off, and a person who clicked again meanwhile would make a second intent.
 * This script runs before the page's own, and lets us run its waiting timers early instead of sleeping through them.
 * It is text because a bundler may wrap functions in helpers that the page lacks.
 */
export const TRACK_TIMERS = `(() => {
  const { setTimeout, setInterval, clearTimeout } = window;
  const waiting = new Map();
  const track = (start, repeats) => (callback, delay, ...args) => {
    if (typeof callback !== 'function') return start(callback, delay, ...args);
    const run = () => { if (!repeats) waiting.delete(id); callback(...args); };
    const id = start(run, delay);
    waiting.set(id, { run, repeats, delay: Number(delay) || 0, setAt: performance.now() });
    return id;
  };
  window.setTimeout = track(setTimeout, false);
  window.setInterval = track(setInterval, true);
  window.clearTimeout = window.clearInterval = (id) => { waiting.delete(id); clearTimeout(id); };
  Object.defineProperty(window, Symbol.for('onceover.timers'), { value: {
    yieldToPage: () => new Promise((resolve) => setTimeout(resolve)),
    runNext(withinMs, horizonMs) {
      const since = performance.now() - withinMs;
      const [next] = [...waiting]
        .filter(([, t]) => t.delay <= horizonMs && (t.repeats ? !(t.hurriedAt > since) : t.setAt > since))
        .sort(([, a], [, b]) => a.setAt + a.delay - b.setAt - b.delay);
      if (!next) return false;
      const [id, timer] = next;
      timer.hurriedAt = performance.now();
      if (!timer.repeats) clearTimeout(id);
      try { timer.run(); } catch (error) { reportError(error); }
      return true;
    },
  } });
})()`;

const TIMERS = `window[Symbol.for('onceover.timers')]`;
/** Longer timers sign a user out or refresh a token. Nobody waits for those. */
const HORIZON_MS = 60_000;

export const YIELD_TO_PAGE = `${TIMERS}?.yieldToPage()`;

/** Runs the soonest timer that was set in the last `withinMs`, or an interval once. Gives whether there was one. */
export const runNextTimer = (withinMs: number): string => `${TIMERS}?.runNext(${withinMs}, ${HORIZON_MS})`;
