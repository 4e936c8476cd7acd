// Runs what the user asked for: once at a time, and never failing in silence.

import { useRef, useState } from "./html.js";
import { refreshAll } from "./loading.js";
import { complain } from "./messages.js";

export function useAction(work, { refreshes = true } = {}) {
  const isRunning = useRef(false); // a second click can come before the next drawing
  const [isBusy, setBusy] = useState(false);

  async function run(...given) {
    if (isRunning.current) return;
    setBusy((isRunning.current = true));
    try {
      await work(...given);
    } catch (error) {
      complain(error);
    }
    setBusy((isRunning.current = false));
    if (refreshes) refreshAll();
  }

  return [run, isBusy];
}

// The first click's work may be done before the second arrives.
export const isRepeatClick = (event) => event.detail > 1;
