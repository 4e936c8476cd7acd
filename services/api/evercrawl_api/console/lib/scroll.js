// Keeps the scroll place in the address, and returns to it once the page has its rows.

import { noteInAddress, place } from "./router.js";
import { session } from "./session.js";

const QUIET_MILLISECONDS = 150; // browsers limit how often an address may change
let { visit } = place.value;
let wanted = Number(place.value.view.y) || 0;
let timer;

function note() {
  clearTimeout(timer);
  if (!wanted) noteInAddress({ y: Math.round(scrollY) || null });
}

export function restoreScroll() {
  if (!session.value?.isOpen) return; // the place is that of the page behind the sign-in
  if (wanted) scrollTo(0, wanted);
  wanted = 0;
}

place.listen((now) => {
  if (now.visit === visit) return;
  [visit, wanted] = [now.visit, Number(now.view.y) || 0];
  clearTimeout(timer);
  scrollTo(0, 0);
});
history.scrollRestoration = "manual";
addEventListener("click", (event) => event.target.closest?.("a") && note(), { capture: true });
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(note, QUIET_MILLISECONDS);
});
