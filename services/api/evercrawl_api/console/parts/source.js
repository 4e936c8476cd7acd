// A stored page as text, scrolled to where its price stands.

import { html, useLayoutEffect, useRef } from "../lib/html.js";
import { useGet } from "../lib/loading.js";
import { sentence } from "../lib/words.js";
import { Empty } from "./layout.js";

const AROUND = 150_000; // a browser takes seconds to lay out megabytes of text

export const useSource = (offer) => useGet(["offers", offer.site, offer.offer_id, "source"], { run_id: offer.run_id });

export function Source({ source: { data, error } }) {
  const box = useRef();
  useLayoutEffect(() => {
    const mark = box.current?.querySelector("mark");
    if (mark) box.current.scrollTop = mark.offsetTop - box.current.clientHeight / 2;
  }, [data?.start, data?.text]);
  if (error?.status === 404) return html`<${Empty}>This page is no longer stored. The next run stores it again.<//>`;
  if (!data) return html`<${Empty}>${error ? sentence(error.message) : "Loading…"}<//>`;
  const [{ text }, start, end] = [data, data.start ?? 0, data.end ?? 0];
  const [from, to] = [Math.max(start - AROUND, 0), end + AROUND];
  const price = end > start && html`<mark>${text.slice(start, end)}</mark>`;
  return html`
    ${!price && html`<p class="remark">No price could be placed in this text.</p>`}
    ${(from > 0 || to < text.length) && html`<p class="remark">The page is long, so this is only a part of it.</p>`}
    <pre class="source" ref=${box} tabindex="0" role="group" aria-label="The page's source">
      ${text.slice(from, start)}${price}${text.slice(end, to)}
    </pre>`;
}
