// Marks <main> as busy until all that it first asked for is drawn.

import { useLayoutEffect } from "./html.js";
import { restoreScroll } from "./scroll.js";

let waiting = 0;

function mark() {
  document.querySelector("main").ariaBusy = String(waiting > 0);
  if (!waiting) restoreScroll();
}

export function useBusy(isBusy) {
  useLayoutEffect(() => {
    // Only after the whole drawing, since what has just arrived may ask for more.
    const count = (step) => {
      waiting += isBusy ? step : 0;
      queueMicrotask(mark);
    };
    count(1);
    return () => count(-1);
  }, [isBusy]);
}
