// What pages are laid out with.

import { html, useLayoutEffect } from "../lib/html.js";
import { sentence } from "../lib/words.js";
import { Icon } from "./icons.js";

// `up` is the address and the name of the page above.
export function Heading({ title, about, up, badges, children }) {
  useLayoutEffect(() => void (document.title = `${title} · evercrawl`), [title]);
  return html`
    <div class="heading">
      <div>
        ${up && html`<a class="up" href=${up[0]}><${Icon} name="back" />${up[1]}</a>`}
        <div class="inline"><h1>${title}</h1>${badges}</div>
        ${about && html`<p class="soft">${about}</p>`}
      </div>
      <div class="inline">${children}</div>
    </div>`;
}

export const Card = ({ title, tools, children }) => html`
  <section class="card" aria-label=${title}>
    <div class="card-top"><h2>${title}</h2><div class="inline">${tools}</div></div>
    ${children}
  </section>`;

export const Tiles = ({ children }) => html`<div class="tiles">${children}</div>`;

// With `onClick` it is a filter.
export function Tile({ label, value, note, tone, isChosen, onClick }) {
  const content = html`
    <span class="label">${tone && html`<i class="dot ${tone}" />`}${label}</span>
    <strong>${value}</strong>
    ${note && html`<small>${note}</small>`}`;
  if (!onClick) return html`<div class="card tile">${content}</div>`;
  return html`<button class="card tile" aria-pressed=${String(isChosen)} onClick=${onClick}>${content}</button>`;
}

export const Notice = ({ tone = "plain", action, children }) =>
  html`<div class="notice ${tone}"><div>${children}</div>${action}</div>`;

export const Cause = ({ tone, cause, advice }) => cause && html`
  <${Notice} tone=${tone}>
    <strong>${sentence(cause)}</strong>${advice && html`<p>${sentence(advice)}</p>`}
  <//>`;

// Pairs with no value are left out.
export function Facts({ pairs }) {
  const show = ([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`;
  return html`<dl class="padded">${pairs.filter(([, value]) => value).map(show)}</dl>`;
}

export const Empty = ({ children }) => html`<div class="empty">${children}</div>`;

export const DeadEnd = ({ title, children }) => html`
  <div class="narrow stack">
    <${Heading} title=${title} about=${children} />
    <p><a class="button" href="#/">Go to the first page</a></p>
  </div>`;

// In place of a page whose subject has not come.
export function Pending({ error }) {
  if (!error) return html`<p class="empty late">Loading…</p>`;
  const title = [404, 422].includes(error.status) ? "Not found" : "This page could not be loaded";
  return html`<${DeadEnd} title=${title}>${sentence(error.message.replace(`${error.field}: `, ""))}<//>`;
}

export const Meter = ({ share, tone }) =>
  html`<div class="meter ${tone}"><div style=${{ width: `${(share * 100).toFixed(1)}%` }} /></div>`;
