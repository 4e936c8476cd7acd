// The matches that need no review, each with the way to overrule it.

import { html } from "../../lib/html.js";
import { useList } from "../../lib/lists.js";
import { tell } from "../../lib/messages.js";
import { href } from "../../lib/router.js";
import { mayWrite } from "../../lib/session.js";
import { capital, dotted, variant, words } from "../../lib/words.js";
import { Action } from "../../parts/buttons.js";
import { ListCard } from "../../parts/table.js";
import { OfferLink, SiteName } from "../../parts/values.js";
import { keyOf, sendVerdict } from "./verdicts.js";

function overrule(match) {
  const [verdict, done] = match.status === "rejected" ? ["confirm", "confirmed"] : ["reject", "rejected"];
  const click = () => sendVerdict(match, verdict).then(() => tell(`The match is ${done}.`));
  return html`<${Action} class="small" onClick=${click}>${capital(verdict)}<//>`;
}

const product = (match) => html`<a href=${href(["product", match.id])}>${match.name}</a><small>${match.id}</small>`;
const offer = (match) => html`
  <${OfferLink} offer=${match}>${dotted(match.offer_name, variant(match))}<//>
  <small><${SiteName} site=${match.site} /></small>`;
const why = (match) =>
  html`${match.by === "person" ? "By a person" : "By evercrawl"}<small>${capital(match.reasons.join("; "))}</small>`;
const COLUMNS = [
  { title: "Your product", cell: product },
  { title: "Their offer", cell: offer },
  { title: "Decided", cell: why },
];

export function Decided({ status, id }) {
  const list = useList(["matches"], { status, id });
  const columns = [...COLUMNS, mayWrite() && { title: "Actions", kind: "actions", cell: overrule }];
  return html`
    <${ListCard} title=${words(status)} list=${list} columns=${columns} keyOf=${keyOf} empty="There are none." />`;
}
