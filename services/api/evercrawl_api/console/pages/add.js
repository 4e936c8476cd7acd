import { html } from "../lib/html.js";
import { setView } from "../lib/router.js";
import { ownZone } from "../lib/times.js";
import { Tabs } from "../parts/buttons.js";
import { useDraft } from "../parts/forms.js";
import { Heading } from "../parts/layout.js";
import { AddMany } from "./seeds/add-many.js";
import { AddOne } from "./seeds/add-one.js";
import { draftOf } from "./seeds/settings.js";

const KINDS = [["", "One shop"], ["shops", "Many shops"], ["watch", "A watch list"]];

export function AddPage({ view }) {
  const draft = useDraft({ ...draftOf({ scheduler: "every day at 02:30", timezone: ownZone() }), pasted: "" });
  const kind = KINDS.some(([one]) => one === view.as) ? view.as : "";

  function takeSeveral(as, addresses) {
    draft.set("pasted", addresses.join("\n"));
    draft.set("url", "");
    setView({ as });
  }

  return html`
    <${Heading} title="Add a shop" about="evercrawl finds its products by itself." up=${["#/shops", "Shops"]}>
      <${Tabs} label="What to add" choices=${KINDS} value=${kind} onChoose=${(as) => setView({ as })} />
    <//>
    ${kind
      ? html`<${AddMany} kind=${kind} draft=${draft} />`
      : html`<${AddOne} draft=${draft} onSeveral=${takeSeveral} />`}`;
}
