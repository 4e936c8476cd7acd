// The parts that pages share.

import { get } from "./api.js";
import { h, show } from "./dom.js";

export const card = (title, tools, ...body) => h("section.card", h("div.spread", h("h2", title), tools), body);
export const tile = (label, value) => h("div.card.tile", h("small", label), h("strong", value));
export const notice = (tone, text) => text && h(`p.notice.${tone}`, text[0].toUpperCase() + text.slice(1));
export const facts = (pairs) => h("dl.padded", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

export function heading(title, below, ...tools) {
  document.title = `${title} · evercrawl`;
  return h("div.spread", h("div", h("h1", title), h("p.soft", below)), h("div.inline", tools));
}

export function meter(share, tone) {
  const fill = h("div");
  fill.style.width = `${(share * 100).toFixed(1)}%`;
  return h(`div.meter.${tone}`, fill);
}

// A column is [heading, cell of a row, classes]. On a phone, "labelled" repeats the heading in the cell.
export function table(columns, rows) {
  const cell = (row, [title, content, classes = ""]) =>
    h(`td${classes}`, { "data-label": classes.includes("labelled") ? title : null }, content(row));
  return h(
    "table",
    h("thead", h("tr", columns.map(([title, , classes = ""]) => h(`th${classes}`, title)))),
    h("tbody", rows.map((row) => h("tr", columns.map((column) => cell(row, column))))),
  );
}

export function searchBox(label, onChange) {
  let timer;
  const input = (event) => {
    clearTimeout(timer);
    timer = setTimeout(onChange, 200, event.target.value);
  };
  return h("input", { type: "search", placeholder: label, "aria-label": label, maxlength: 200, input });
}

// A table over a paged route. It follows short pages by itself, which is how a long search goes on.
export class Listing {
  element = h("div");
  #turn = 0;
  #rows = [];
  #next = null;

  constructor(view, path, { columns, empty, size = 50, order = () => 0, onPage = () => {} }) {
    Object.assign(this, { view, path, columns, empty, size, order, onPage, wanted: size });
  }

  find(query) {
    Object.assign(this, { query, wanted: this.size });
    return this.#load([], null, true);
  }

  refresh() {
    return this.#load([], null, false);
  }

  async #load(rows, cursor, showsProgress) {
    const turn = ++this.#turn;
    do {
      const page = await get(this.path, { ...this.query, cursor, limit: Math.min(this.wanted - rows.length, 1000) });
      if (turn !== this.#turn || !this.view.isOpen) return;
      [rows, cursor] = [[...rows, ...page.items], page.next];
      this.onPage(page);
      const isDone = !cursor || rows.length >= this.wanted;
      [this.#rows, this.#next] = [rows, cursor];
      if (isDone || showsProgress) this.#draw(isDone);
      if (isDone) return;
    } while (true);
  }

  #draw(isDone) {
    const click = () => {
      this.wanted += this.size;
      this.view.attempt(() => this.#load(this.#rows, this.#next, true));
    };
    show(
      this.element,
      this.#rows.length ? table(this.columns, this.#rows.toSorted(this.order)) : isDone && h("p.empty", this.empty(this.query)),
      this.#next && h("div.more", isDone ? h("button", { click }, "Show more") : "Searching…"),
    );
  }
}
