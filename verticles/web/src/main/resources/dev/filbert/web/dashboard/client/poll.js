import { Problem } from './api.js';

const INTERVAL_MILLIS = 1000;
const MIN_GAP_MILLIS = 200;

export const sleep = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/**
 * Calls `load` about once a second while the tab is visible, never twice at once, until it returns
 * true, fails for good or the signal aborts. `show` follows each call, with its problem if it had
 * one. Returns a function that brings the next call forward.
 */
export function poll(signal, load, show) {
  let hurry;
  (async () => {
    for (let finished = false, first = true; !finished && !signal.aborted; first = false) {
      const hurried = new Promise((resolve) => (hurry = resolve));
      if (first || !document.hidden) {
        let problem = null;
        try {
          finished = (await load()) === true;
        } catch (error) {
          if (!(error instanceof Problem)) throw error;
          problem = error;
          finished = !error.passing;
        }
        if (!signal.aborted) show(problem);
      }
      await Promise.all([sleep(MIN_GAP_MILLIS), Promise.race([sleep(INTERVAL_MILLIS), hurried])]);
    }
  })();
  return () => hurry?.();
}
