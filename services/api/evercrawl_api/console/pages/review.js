import { html } from "../lib/html.js";
import { href, setFilter } from "../lib/router.js";
import { Tabs } from "../parts/buttons.js";
import { Heading, Notice } from "../parts/layout.js";
import { Decided } from "./review/decided.js";
import { Queue } from "./review/queue.js";

const STATUSES = [["", "Doubtful"], ["matched", "Matched"], ["rejected", "Rejected"]];

export const ReviewPage = ({ view: { status = "", id, pair } }) => html`
  <${Heading} title="Review" about="A wrong match would misprice your product, so a doubtful one waits for you.">
    <${Tabs} label="Matches" choices=${STATUSES} value=${status}
      onChoose=${(status) => setFilter({ status, pair: null })} />
  <//>
  ${id && html`
    <${Notice} action=${html`<button onClick=${() => setFilter({ id: null })}>Show all</button>`}>
      These are only the matches of <a href=${href(["product", id])}>${id}</a>.
    <//>`}
  ${status ? html`<${Decided} key=${status} status=${status} id=${id} />` : html`<${Queue} id=${id} pair=${pair} />`}`;
