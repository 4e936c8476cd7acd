import { send } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { tell } from "../lib/messages.js";
import { href, setFilter, setView } from "../lib/router.js";
import { mayWrite } from "../lib/session.js";
import { dotted, variant } from "../lib/words.js";
import { Action, ForWriters, Tabs } from "../parts/buttons.js";
import { Filters, SearchBox } from "../parts/filters.js";
import { Card, Heading, Pending } from "../parts/layout.js";
import { ask } from "../parts/question.js";
import { ListCard } from "../parts/table.js";
import { Price } from "../parts/values.js";
import { ChooseOwnShop, OwnShop } from "./catalogue/own-shop.js";
import { Rates } from "./catalogue/rates.js";
import { Upload } from "./catalogue/upload.js";

const SOURCES = [["", "From a file"], ["shop", "From my shop"]];

async function remove({ id, name }) {
  if (!(await ask("Remove this product?", `“${name || id}” leaves your catalogue.`, "Remove"))) return;
  await send("POST", ["catalog"], {}, [{ action: "remove", id }]);
  tell("The product is removed.");
}

async function removeAll() {
  const text = "Nothing is compared until you add products again. The shops' prices stay.";
  if (!(await ask("Remove every product?", text, "Remove all"))) return;
  await send("DELETE", ["catalog"]);
  tell("The catalogue is removed.");
}

const product = (row) =>
  html`<a href=${href(["product", row.id])}>${row.name || row.id}</a><small>${dotted(row.id, variant(row))}</small>`;
const COLUMNS = [
  { title: "Product", cell: product },
  { title: "Brand", isLabelled: true, cell: (row) => row.brand },
  { title: "Codes", isLabelled: true, cell: (row) => dotted(row.gtin, row.mpn) || null },
  { title: "Price", kind: "number", isLabelled: true, cell: (row) => html`<${Price} of=${row} />` },
];
const REMOVE = {
  title: "Actions",
  kind: "actions",
  cell: (row) => html`<${Action} class="small" onClick=${() => remove(row)}>Remove<//>`,
};

function Source({ from }) {
  const tabs = html`
    <${Tabs} label="Source" choices=${SOURCES} value=${from} onChoose=${(from) => setView({ from })} />`;
  return html`<${Card} title="Add your products" tools=${tabs}><${from ? ChooseOwnShop : Upload} /><//>`;
}

export function CataloguePage({ view: { q, from = "" } }) {
  const list = useList(["catalog"], { q });
  if (!list.data) return html`<${Pending} error=${list.error} />`;
  const { own_shop: site, rates } = list.data;
  const isEditable = mayWrite() && !site;
  return html`
    <${Heading} title="Catalogue" about="What you sell, and at what price.">
      ${isEditable && list.rows.length > 0 && html`<${Action} onClick=${removeAll}>Remove all products<//>`}
    <//>
    <div class="columns uneven">
      ${site ? html`<${OwnShop} site=${site} />` : html`<${ForWriters}><${Source} from=${from} /><//>`}
      <${Rates} rates=${rates} />
    </div>
    <${ListCard} title="Products" list=${list} columns=${[...COLUMNS, isEditable && REMOVE]} keyOf=${(row) => row.id}
      empty=${q ? "No product fits this search." : "There are no products yet."}>
      <${Filters}><${SearchBox} label="Search products" value=${q} onSearch=${(q) => setFilter({ q })} /><//>
    <//>`;
}
