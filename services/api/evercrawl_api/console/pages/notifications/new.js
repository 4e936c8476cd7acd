import { send } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { complain, tell } from "../../lib/messages.js";
import { ownZone } from "../../lib/times.js";
import { commaList, lines } from "../../lib/words.js";
import { siteCalled } from "../../parts/filters.js";
import { Check, Field, Form, Group, Submit, useDraft } from "../../parts/forms.js";
import { ask } from "../../parts/question.js";
import { ScheduleFields } from "../../parts/schedule.js";

export const KINDS = {
  out_of_stock: "An offer sells out",
  in_stock: "An offer is back in stock",
  new: "An offer is new",
  delisted: "An offer is delisted",
  price: "Any price changes",
  stock: "Any stock changes",
};
const TEXTS = ["name", "to", "drop", "rise", "below", "sites", "tags", "products", "digest"];
const BLANK = Object.fromEntries(TEXTS.map((name) => [name, ""]));

const destinations = html`
  One on each line. Mail is <code>mailtos://user:password@mail.example?to=ann@example.com</code>, Slack
  is <code>slack://TokenA/TokenB/TokenC</code>, and an <code>https://</code> address is a webhook.`;

async function ruleOf(values) {
  const share = (text) => (text.trim() ? `${text.replace("%", "").trim()}%` : null);
  const digest = values.digest.trim() || null;
  return {
    to: lines(values.to),
    undercut: Boolean(values.undercut),
    drop: share(values.drop),
    rise: share(values.rise),
    below: lines(values.below),
    kinds: Object.keys(KINDS).filter((kind) => values[kind]),
    sites: await Promise.all(commaList(values.sites).map(siteCalled)),
    tags: commaList(values.tags),
    products: commaList(values.products),
    digest,
    timezone: digest && values.timezone,
  };
}

export function NewNotification({ taken, onClose }) {
  const { values, bind } = useDraft({ ...BLANK, timezone: ownZone() });

  async function submit() {
    const [name, text] = [values.name.trim(), "A notification has this name already."];
    if (taken.includes(name) && !(await ask(`Replace “${name}”?`, text, "Replace it"))) return;
    const { secret, notes } = await send("PUT", ["notifications", name], {}, await ruleOf(values));
    if (notes.length) complain(new Error(`“${name}” is saved. ${notes.join(" ")}`));
    else tell(`“${name}” tells of changes from now on.`);
    onClose(secret);
  }

  return html`
    <${Form} class="card" onSubmit=${submit}>
      <${Group} title="New notification">
        <${Field} label="Name" required maxlength="64" pattern="[^\\/]*" title="Letters, digits and spaces"
          placeholder="Price cuts" ...${bind("name")} />
        <${Field} label="Send to" required rows="2" hint=${destinations} ...${bind("to")} />
      <//>
      <${Group} title="When" about="Any one of these is enough. With none, it tells of every change.">
        <div class="columns tight">
          <${Check} label="A shop undercuts me" ...${bind("undercut")} />
          ${Object.entries(KINDS).map(([kind, label]) => html`<${Check} label=${label} ...${bind(kind)} />`)}
        </div>
        <div class="columns three">
          <${Field} label="A price drops by" placeholder="Such as 10%" ...${bind("drop")} />
          <${Field} label="A price rises by" placeholder="Such as 10%" ...${bind("rise")} />
          <${Field} label="A price gets below" placeholder="Such as 49.90 EUR" ...${bind("below")} />
        </div>
      <//>
      <${Group} title="Only for" about="Put commas between several.">
        <div class="columns three">
          <${Field} label="Shops" placeholder="All" ...${bind("sites")} />
          <${Field} label="Shops with the tags" placeholder="All" ...${bind("tags")} />
          <${Field} label="Product ids" placeholder="All" ...${bind("products")} />
        </div>
      <//>
      <${Group} title="How often">
        <${ScheduleFields} label="Digest" when=${bind("digest")} zone=${bind("timezone")}
          without="With no digest, the first change goes out within seconds." />
      <//>
      <div class="form-end">
        <${Submit}>Create the notification<//><button type="button" onClick=${() => onClose()}>Cancel</button>
      </div>
    <//>`;
}
