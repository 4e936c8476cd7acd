// Runs before each frame's own scripts. Counts short timers, since a page may show its price after one.
(() => {
  const pending = new Set();
  const { setTimeout: set, clearTimeout: clear } = window;
  let isInTimer = false;
  let chained = 0;
  window.setTimeout = (callback, delay, ...rest) => {
    // A timer that sets the next one is a carousel or a clock, and would never end.
    if (typeof callback !== "function" || delay > 5000 || (isInTimer && delay > 0 && chained++ > 20)) {
      return set(callback, delay, ...rest);
    }
    const id = set(() => {
      pending.delete(id);
      isInTimer = true;
      try { callback.apply(window, rest); } finally { isInTimer = false; }
    }, delay);
    pending.add(id);
    return id;
  };
  window.clearTimeout = (id) => { pending.delete(id); clear(id); };
  let changes = 0;
  new MutationObserver(() => changes++).observe(document, { childList: true, characterData: true, subtree: true });
  Object.defineProperty(window, "__evercrawl", { get: () => ({ timers: pending.size, changes }) });
})();
