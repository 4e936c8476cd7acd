import { html } from "../lib/html.js";
import { go, href, place, setFilter } from "../lib/router.js";
import { signOut } from "../lib/session.js";
import { capital } from "../lib/words.js";
import { SearchBox } from "./filters.js";
import { Icon } from "./icons.js";

const SECTIONS = ["compare", "review", "changes", "shops", "catalogue", "notifications"];

function search(q) {
  if (place.value.name === "search") setFilter({ q });
  else if (q) go(["search"], { q });
}

export function Header({ section, access }) {
  const { name, view, visit } = place.value;
  const link = (one) => html`
    <a href=${href([one])} aria-current=${one === section ? "page" : null}><${Icon} name=${one} />${capital(one)}</a>`;
  return html`
    <header>
      <div class="bar">
        <a class="brand" href="#/"><img src="console/logo.svg" alt="" width="26" height="26" />evercrawl</a>
        ${access?.isOpen && html`
          <nav aria-label="Sections">${SECTIONS.map(link)}</nav>
          <search>
            <${SearchBox} label="Search all shops" value=${name === "search" ? view.q : ""} visit=${visit}
              onSearch=${search} />
          </search>
          ${access.hasToken && html`
            <div class="access">
              ${!access.mayWrite && html`<span class="badge plain">Read only</span>`}
              <button class="quiet" onClick=${signOut}>Sign out</button>
            </div>`}`}
      </div>
    </header>`;
}
