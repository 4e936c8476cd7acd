import { get, sendSeed } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useGet } from "../lib/loading.js";
import { tell } from "../lib/messages.js";
import { go, href } from "../lib/router.js";
import { sentence, shopName } from "../lib/words.js";
import { Form, Submit, useDraft } from "../parts/forms.js";
import { DeadEnd, Heading, Notice, Pending } from "../parts/layout.js";
import { Basics, Schedule, Settings } from "./seeds/fields.js";
import { draftOf, entryOf } from "./seeds/settings.js";

function Edit({ seed, exists }) {
  const stored = draftOf(seed);
  const { changes, bind } = useDraft(stored);
  const back = ["shop", seed.site, seed.id];

  async function save() {
    const changed = Object.entries(changes)
      .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(stored[name]));
    if (!changed.length) {
      tell("Nothing was changed.");
      return go(back);
    }
    const latest = await get(["seeds", "one"], { id: seed.id }); // someone else may have changed another setting
    const { site, id, message } = await sendSeed(entryOf(latest, Object.fromEntries(changed)));
    tell(`The changes are saved. ${message ? sentence(message) : ""}`);
    go(["shop", site, id]);
  }

  return html`
    <${Heading} title="Edit ${shopName(seed)}" about="Its id is ${seed.id}." up=${[href(back), shopName(seed)]} />
    ${exists && html`
      <${Notice} tone="warn">You already watch this address. Nothing was changed, and these are its settings.<//>`}
    <${Form} class="card" onSubmit=${save}>
      <${Basics} bind=${bind} />
      <${Schedule} bind=${bind} />
      <${Settings} bind=${bind} />
      <div class="form-end sticky"><${Submit}>Save<//><a class="button" href=${href(back)}>Cancel</a></div>
    <//>`;
}

export function EditPage({ parts: [id], view }) {
  const { data: seed, error } = useGet(["seeds", "one"], { id });
  if (!seed) return html`<${Pending} error=${error} />`;
  if (seed.state === "rejected") return html`<${DeadEnd} title="This shop was rejected">${sentence(seed.reason)}<//>`;
  return html`<${Edit} seed=${seed} exists=${view.exists} />`;
}
