// The fields of every setting that a seed has.

import { html } from "../../lib/html.js";
import { words } from "../../lib/words.js";
import { Check, Field, Group } from "../../parts/forms.js";
import { ScheduleFields } from "../../parts/schedule.js";
import { Secrets } from "./secrets.js";
import { KEPT, RULE_FIELDS } from "./settings.js";

const RENDERING = [["", "None"], ["all", "Every page"], ["some", "Those that match a pattern"]];

export const TagsField = ({ bind }) =>
  html`<${Field} label="Tags" placeholder="Such as competitor, germany" ...${bind("tags")} />`;

export const Basics = ({ bind, children }) => html`
  <${Group} title="Shop">
    <${Field} label="Address" required inputmode="url" placeholder="shop.example" ...${bind("url")}
      hint="Its home page or a category. You must be entitled to crawl it.">${children}<//>
    <div class="columns">
      <${Field} label="Name" maxlength="200" placeholder="What you call it" ...${bind("name")} />
      <${TagsField} bind=${bind} />
    </div>
  <//>`;

export const Schedule = ({ bind }) => html`
  <${Group} title="When it runs"><${ScheduleFields} when=${bind("scheduler")} zone=${bind("timezone")} /><//>`;

const Limits = ({ bind }) => html`
  <${Group} title="Pace and limits">
    <div class="columns three">
      <${Field} label="Requests a second" placeholder="1" inputmode="decimal" ...${bind("rate")}
        hint="Stay low unless the shop has agreed." />
      <${Field} label="Most pages in a run" placeholder="No limit" inputmode="numeric" ...${bind("max_pages")} />
      <${Field} label="Most seconds in a run" placeholder="No limit" ...${bind("max_seconds")} />
      <${Field} label="Most links deep" placeholder="No limit" inputmode="numeric" ...${bind("max_depth")} />
      <${Field} label="Priority" placeholder="0" hint="From -100 to 100." ...${bind("priority")} />
      <${Field} label="Start up to this late" placeholder="0" hint="Seconds, or such as 30m." ...${bind("spread")} />
    </div>
  <//>`;

function Pages({ bind }) {
  const { value: render, onValue: setRender } = bind("render");
  return html`
    <${Group} title="Which pages" about="Put one on each line. A pattern is a regular expression, such as /blog/.">
      <${Field} label="Watch list" rows="3" hint="With addresses here, a run fetches only them." ...${bind("watch")} />
      <div class="columns">
        <${Field} label="Never request" rows="2" hint="Patterns." ...${bind("deny")} />
        <${Field} label="Only request" rows="2" hint="Patterns. With none, all." ...${bind("allow")} />
        <${Field} label="Only follow links on" rows="2" hint="Patterns. With none, all." ...${bind("follow")} />
        <${Field} label="Ignore the parameters" rows="2" hint="Such as sort, or ref_*." ...${bind("ignore_params")} />
        <${Field} label="Pages to load in a browser" name=${render.pages === "some" ? null : "render"}
          choices=${RENDERING} value=${render.pages}
          onValue=${(pages) => setRender({ ...render, pages })} hint="For a shop that needs its scripts." />
        ${render.pages === "some" && html`
          <${Field} label="Patterns to load in a browser" name="render" rows="2" value=${render.text}
            onValue=${(text) => setRender({ ...render, text })} />`}
      </div>
      <${Check} label="Read the shop's sitemaps" ...${bind("sitemaps")} />
      <${Check} label="Use the shop's catalogue feed, if it has one" ...${bind("feeds")} />
    <//>`;
}

const Visitor = ({ bind }) => html`
  <${Group} title="Market and access" about="A shop may show other prices to another country or account.">
    <div class="columns three">
      <${Field} label="Currency" placeholder="Such as EUR" hint="It settles a bare $." ...${bind("currency")} />
      <${Field} label="Language" placeholder="Such as de-DE" hint="Another one starts a new price history."
        ...${bind("language")} />
      <${Field} label="Market" placeholder="Derived" hint="Each has its own prices." ...${bind("market")} />
    </div>
    <${Secrets} noun="cookie" ...${bind("cookies")} />
    <${Secrets} noun="header" ...${bind("headers")} />
    <div class="columns">
      <${Field} label="Proxies" rows="2" ...${bind("proxies")}
        hint="One on each line. ${KEPT} keeps the stored login." />
      <${Field} label="Named secret" hint="One that the operator has set up." ...${bind("secret")} />
    </div>
  <//>`;

function Rules({ value: rules, onValue }) {
  const field = (name) => html`
    <${Field} label="${/^(sku|gtin|mpn)$/.test(name) ? name.toUpperCase() : words(name)} rule" name="rules.${name}"
      value=${rules[name] ?? ""} onValue=${(rule) => onValue({ ...rules, [name]: rule })} />`;
  return html`
    <${Group} title="Rules" about="A CSS selector or an XPath, for a field that evercrawl gets wrong in this shop.">
      <div class="columns three">${RULE_FIELDS.map(field)}</div>
    <//>`;
}

export const Settings = ({ bind }) =>
  html`<${Limits} bind=${bind} /><${Pages} bind=${bind} /><${Visitor} bind=${bind} /><${Rules} ...${bind("rules")} />`;
