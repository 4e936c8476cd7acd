// A column has a `title` and a `cell` for each row. It may have a `sort`, which is the order that a first click asks
// for, and a `kind`: number, wide, or actions. On a phone a row is a block, and `isLabelled` repeats the title in it.

import { html } from "../lib/html.js";
import { setFilter } from "../lib/router.js";
import { counted, sentence } from "../lib/words.js";
import { Download } from "./buttons.js";
import { Icon } from "./icons.js";
import { Card, Empty } from "./layout.js";

const reversed = (sort) => (sort.startsWith("-") ? sort.slice(1) : `-${sort}`);

function Head({ column: { title, kind, sort }, order }) {
  if (kind === "actions") return html`<th scope="col"><span class="unseen">${title}</span></th>`;
  if (!sort || !order) return html`<th scope="col" class=${kind}>${title}</th>`;
  const isSorted = order === sort || order === reversed(sort);
  const [state, icon] = order.startsWith("-") ? ["descending", "down"] : ["ascending", "up"];
  return html`
    <th scope="col" class="sortable ${kind}" aria-sort=${isSorted ? state : null}>
      <button onClick=${() => setFilter({ sort: isSorted ? reversed(order) : sort })}>
        ${title}<${Icon} name=${isSorted ? icon : "unsorted"} />
      </button>
    </th>`;
}

// `keyOf` lets a row keep its elements, and so the focus, when a refresh moves it.
export function Table({ columns, rows, keyOf = (_row, index) => index, order }) {
  const shown = columns.filter(Boolean);
  const cell = (row, { title, kind, isLabelled, cell }) =>
    html`<td class=${kind} data-label=${isLabelled ? title : null}>${cell(row)}</td>`;
  const line = (row, index) => html`<tr key=${keyOf(row, index)}>${shown.map((column) => cell(row, column))}</tr>`;
  return html`
    <table class="rows">
      <thead><tr>${shown.map((column) => html`<${Head} column=${column} order=${order} />`)}</tr></thead>
      <tbody>${rows.map(line)}</tbody>
    </table>`;
}

function Rows({ list, empty, ...table }) {
  const { data, rows, error, isLoading } = list;
  if (!data) return error ? html`<${Empty}>${sentence(error.message)}<//>` : html`<p class="empty late">Loading…</p>`;
  return html`
    ${data.message && (rows.length > 0 || data.next) && html`<p class="remark">${sentence(data.message)}</p>`}
    ${rows.length
      ? html`<${Table} rows=${rows} ...${table} />`
      : html`<${Empty}>${data.next ? "Looking…" : empty}<//>`}
    ${rows.length > 0 && data.next && html`
      <div class="more">
        <span class="soft">${counted(rows.length, "row")} shown</span>
        <button aria-disabled=${String(isLoading)} onClick=${() => isLoading || list.showMore()}>Show more</button>
      </div>`}`;
}

// A list from `useList`, with its filters as children. The download has the same ones.
export function ListCard({ title, list, children, ...rows }) {
  return html`
    <${Card} title=${title} tools=${html`<${Download} path=${list.path} query=${list.query} />`}>
      ${children}
      <${Rows} list=${list} ...${rows} />
    <//>`;
}
