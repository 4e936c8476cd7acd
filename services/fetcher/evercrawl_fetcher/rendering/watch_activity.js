// Runs before each frame's own scripts. Counts short timers, since a page may show its price after one.
// It counts calls and frames too: on a busy machine, the browser tells of them only seconds later.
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
  let calls = 0;
  const { fetch } = window;
  const { send } = XMLHttpRequest.prototype;
  window.fetch = (...rest) => {
    const answer = fetch(...rest);
    calls++;
    return answer.finally(() => calls--);
  };
  XMLHttpRequest.prototype.send = function (body) {
    const settle = () => calls--;
    calls++;
    this.addEventListener("loadend", settle, { once: true });
    try { send.call(this, body); } catch (error) { this.removeEventListener("loadend", settle); settle(); throw error; }
  };
  const frames = () => [...document.querySelectorAll("iframe:not([loading=lazy])")].filter((one) => /^https?:/.test(one.src));
  // Whether it is busy, how often it has changed, and how many frames it should have.
  const state = () => [document.readyState !== "complete" || pending.size + calls > 0, changes, frames().length];
  Object.defineProperty(window, "__evercrawl", { get: state });
})();
