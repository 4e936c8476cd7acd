// The controls above a list.

import { get } from "../lib/api.js";
import { html, useId, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { complain } from "../lib/messages.js";
import { useSiteNames } from "../lib/site-names.js";
import { shopName } from "../lib/words.js";
import { Icon } from "./icons.js";

const TYPING_MILLISECONDS = 250;
const ADDRESS = /^(?:https?:\/\/)?([^\s/:]+\.[^\s/:]+)(?:[/:]\S*)?$/;

export const Filters = ({ children }) => html`<div class="filters">${children}</div>`;

// Gives the text as it is typed, and reports it after a pause. Another `value` or `visit` replaces it.
export function useTyping(value, report, visit) {
  const [text, setText] = useState(value);
  const [timer, reported] = [useRef(), useRef(value)];
  useLayoutEffect(() => {
    if (value !== reported.current) setText((reported.current = value));
  }, [value, visit]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  function type(typed, pause = TYPING_MILLISECONDS) {
    setText(typed);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => report((reported.current = typed.trim())), pause);
  }

  return [text, type];
}

export function SearchBox({ label, value, visit, onSearch }) {
  const [text, type] = useTyping(value ?? "", onSearch, visit);
  return html`
    <div class="search-box">
      <${Icon} name="search" />
      <input type="search" aria-label=${label} placeholder=${label} maxlength="200" value=${text}
        onInput=${(event) => type(event.target.value)} onKeyDown=${(event) => event.key === "Enter" && type(text, 0)} />
    </div>`;
}

// `choices` are pairs of a value and its label. A value from an address that is not among them is added.
export function Choice({ label, choices, value, onChoose }) {
  const all = !value || choices.some(([one]) => one === value) ? choices : [...choices, [value, value]];
  return html`
    <select aria-label=${label} value=${value ?? ""} onChange=${(event) => onChoose(event.target.value)}>
      ${all.map(([one, text]) => html`<option value=${one}>${text}</option>`)}
    </select>`;
}

async function sitesLike(q) {
  const { items } = await get(["shops"], { q, limit: 8 });
  return [...new Map(items.filter((shop) => shop.site).map((shop) => [shop.site, shopName(shop)]))];
}

// The site that a shop's name or address stands for. An address need not be among the shops, whose seed may be gone.
export async function siteCalled(text) {
  if (!text) return "";
  const found = await sitesLike(text);
  const exact = found.find((names) => names.some((name) => name.toLowerCase() === text.toLowerCase()));
  const site = exact?.[0] ?? text.match(ADDRESS)?.[1] ?? (found.length === 1 && found[0][0]);
  if (!site) throw new Error(`${found.length ? "Several shops fit" : "No shop is called"} “${text}”.`);
  return site;
}

// There may be thousands of shops, so it suggests a few as the user types.
export function useShopSuggestions() {
  const [id, [sites, setSites]] = [useId(), useState([])];
  const [, suggest] = useTyping("", (q) => sitesLike(q).then(setSites, complain));
  const options = sites.map(([site, name]) => html`<option value=${site}>${name}</option>`);
  return { id, suggest, list: html`<datalist id=${id}>${options}</datalist>` };
}

export function ShopFilter({ label, value = "", onChoose }) {
  const name = useSiteNames(value ? [value] : [])(value);
  const [{ id, suggest, list }, [text, setText]] = [useShopSuggestions(), useState(name)];
  useLayoutEffect(() => setText(name), [name]);

  function input({ target }) {
    setText(target.value);
    suggest(target.value);
    if (!target.value) onChoose("");
  }

  return html`
    <input class="shop-filter" type="search" list=${id} aria-label=${label} placeholder=${label} maxlength="200"
      value=${text} onInput=${input} onFocus=${() => suggest(text, 0)}
      onChange=${({ target }) => siteCalled(target.value.trim()).then(onChoose, complain)} />
    ${list}`;
}
