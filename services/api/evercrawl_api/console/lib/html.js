// Preact, with templates in place of JSX. What a template is given always becomes text, never markup.

import htm from "../vendor/htm/htm.js";
import { h } from "../vendor/preact/preact.js";

export * from "../vendor/preact/hooks.js";
export { createContext, render } from "../vendor/preact/preact.js";
export const html = htm.bind(h);
