// A crawled shop as the catalogue.

import { send } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { tell } from "../../lib/messages.js";
import { Action, ForWriters } from "../../parts/buttons.js";
import { siteCalled, useShopSuggestions } from "../../parts/filters.js";
import { Field, Form, Submit, useDraft } from "../../parts/forms.js";
import { Card } from "../../parts/layout.js";
import { ask } from "../../parts/question.js";
import { SiteLink } from "../../parts/values.js";

export function ChooseOwnShop() {
  const [{ values, bind }, { id, suggest, list }] = [useDraft({ site: "" }), useShopSuggestions()];

  async function submit() {
    const site = await siteCalled(values.site.trim());
    const follow = () => send("PUT", ["catalog", "shop", site]);
    try {
      await follow();
    } catch (error) {
      if (error.status !== 409) throw error;
      const text = `Your products are removed, and those of ${site} take their place.`;
      if (!(await ask("Replace the catalogue?", text, "Replace it"))) return;
      await send("DELETE", ["catalog"]);
      await follow();
    }
    tell("The catalogue now follows your shop.");
  }

  return html`
    <${Form} onSubmit=${submit}>
      <${Field} label="Your shop" required list=${id} ...${bind("site")} onFocus=${() => suggest("", 0)}
        onKeyUp=${(event) => suggest(event.target.value)}
        hint=${html`One that evercrawl crawls, so <a href="#/add">add it</a> first. Its prices follow each run.`}>
        ${list}
      <//>
      <div><${Submit}>Use it as my catalogue<//></div>
    <//>`;
}

export function OwnShop({ site }) {
  async function stop() {
    await send("DELETE", ["catalog", "shop", site]);
    tell("The products stay as they are now.");
  }

  return html`
    <${Card} title="Your own shop">
      <div class="padded stack">
        <p>The catalogue follows <${SiteLink} site=${site} />. Its products and prices change with each run.</p>
        <${ForWriters}><div><${Action} onClick=${stop}>Stop following it<//></div><//>
      </div>
    <//>`;
}
