import { html } from "../lib/html.js";

const PATHS = {
  compare: "M5 20V11M12 20V4M19 20v-6",
  review: "M4 12.5l5 5L20 6.5",
  changes: "M3 7l6 6 4-4 8 8M21 11v6h-6",
  shops: "M3 10l2-6h14l2 6zM5 10v10h14V10M10 20v-5h4v5",
  catalogue: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  notifications: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  outside: "M8 16L17 7M9 7h8v8",
  back: "M14 6l-6 6 6 6",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  unsorted: "M8 9l4-4 4 4M8 15l4 4 4-4",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
