import { isRepeatClick, useAction } from "../lib/actions.js";
import { download } from "../lib/api.js";
import { html } from "../lib/html.js";
import { mayWrite } from "../lib/session.js";
import { Icon } from "./icons.js";

// A busy button is not `disabled`, which would take the keyboard's focus away.
export function Action({ onClick, refreshes, children, ...more }) {
  const [run, isBusy] = useAction(onClick, { refreshes });
  const click = (event) => isRepeatClick(event) || run();
  return html`<button type="button" aria-disabled=${String(isBusy)} onClick=${click} ...${more}>${children}</button>`;
}

export const ForWriters = ({ children }) => mayWrite() && children;

export function Download({ path, query }) {
  const button = (format, label) => html`
    <${Action} aria-label="Download as ${label}" refreshes=${false} onClick=${() => download(path, query, format)}>
      ${format === "csv" && html`<${Icon} name="download" />`}${label}
    <//>`;
  return html`<div class="joined">${button("csv", "CSV")}${button("xlsx", "xlsx")}</div>`;
}

// `choices` are pairs of a value and its label.
export function Tabs({ label, choices, value, onChoose }) {
  const tab = ([one, text]) =>
    html`<button type="button" aria-pressed=${String(one === value)} onClick=${() => onChoose(one)}>${text}</button>`;
  return html`<div class="tabs" role="group" aria-label=${label}>${choices.map(tab)}</div>`;
}
