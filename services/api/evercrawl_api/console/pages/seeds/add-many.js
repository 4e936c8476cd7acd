// Pasted or uploaded addresses, as shops or as watch lists. They are checked first, and nothing that exists is changed.

import { send, withBadRows } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { tell } from "../../lib/messages.js";
import { go, href } from "../../lib/router.js";
import { commaList, count, counted, dotted, sentence } from "../../lib/words.js";
import { Field, FilePicker, Form, Group, Submit } from "../../parts/forms.js";
import { Notice } from "../../parts/layout.js";
import { Table } from "../../parts/table.js";
import { Badge } from "../../parts/values.js";
import { Schedule, TagsField } from "./fields.js";

const MOST_SHOWN = 50;
const TO_ADD = " to add pages. None of these is added.";
const RESULTS = { invalid: "Invalid", exists: "Already there", valid: "Ready" };
const KINDS = {
  shops: {
    noun: "shop",
    about: "Each address is crawled as a shop of its own.",
    example: "shop.example\nother.example",
  },
  watch: {
    noun: "watch list",
    about: "Only these pages are fetched. Each site among them gets one watch list.",
    example: "https://shop.example/kettle\nhttps://shop.example/teapot",
  },
};

const result = (entry) => html`
  <${Badge} name=${entry.result}>${RESULTS[entry.result]}<//>
  ${entry.result === "exists"
    ? html`<small><a href=${href(["edit", entry.id])} target="_blank">Edit it</a>${entry.pages > 0 && TO_ADD}</small>`
    : entry.message && html`<small>${entry.message}</small>`}`;
const address = ({ url, id, place, pages }) =>
  html`${url ?? id}<small>${dotted(place, pages > 1 && `and ${counted(pages - 1, "more page")}`)}</small>`;
const COLUMNS = [
  { title: "Address", cell: address },
  { title: "Result", kind: "wide", cell: result },
];

const having = (receipt, name) => receipt.entries.filter((entry) => entry.result === name);

function Preview({ receipt }) {
  const groups = Object.keys(RESULTS).map((name) => [name, having(receipt, name)]);
  const summary = groups.map(([name, rows]) => rows.length && `${count(rows.length)} ${RESULTS[name].toLowerCase()}`);
  const rows = groups.flatMap(([, rows]) => rows);
  return html`
    <${Group} title="Checked" about=${dotted(...summary)}>
      ${receipt.notes?.map((note) => html`<${Notice}>${sentence(note)}<//>`)}
      ${rows.length > 0 && html`
        <div class="card"><${Table} columns=${COLUMNS} rows=${rows.slice(0, MOST_SHOWN)} /></div>`}
      ${rows.length > MOST_SHOWN && html`<p class="soft">And ${count(rows.length - MOST_SHOWN)} more.</p>`}
    <//>`;
}

export function AddMany({ kind, draft: { values, set, bind } }) {
  const { noun, about, example } = KINDS[kind];
  const { file, pasted, scheduler, timezone } = values;
  const tags = commaList(values.tags);
  const query = {
    as: kind, name: file?.name, only_new: true, scheduler: scheduler.trim(), timezone,
    tags: tags.length ? JSON.stringify(tags) : null,
  };
  const [checked, setChecked] = useState(null);
  const inputs = JSON.stringify([query, pasted]);
  const receipt = checked?.inputs === inputs && checked.file === file && checked.receipt;
  const ready = receipt ? having(receipt, "valid").length : 0;
  const upload = (more) =>
    withBadRows(send("POST", ["seeds", "file"], { ...query, ...more }, file ?? new Blob([pasted])));

  async function submit() {
    if (!ready) return setChecked({ inputs, file, receipt: await upload({ dry_run: true }) });
    const added = having(await upload(), "accepted");
    tell(`${counted(added.length, `${noun} is`, `${noun}s are`)} added.`);
    go(added.length === 1 && added[0].site ? ["shop", added[0].site, added[0].id] : ["shops"]);
  }

  return html`
    <${Form} class="card" onSubmit=${submit}>
      <${Group} title=${kind === "watch" ? "Pages" : "Shops"} about=${about}>
        ${!file && html`
          <${Field} label="Addresses" rows="6" required placeholder=${example} ...${bind("pasted")}
            hint="One on each line, or cells from a spreadsheet." />`}
        <${FilePicker} label="Or choose a file" file=${file} onFile=${(file) => set("file", file)}
          hint="CSV or xlsx with a column url, and any others such as name and tags." />
        ${file && html`<div><button type="button" onClick=${() => set("file", null)}>Paste instead</button></div>`}
        <${TagsField} bind=${bind} />
      <//>
      <${Schedule} bind=${bind} />
      <div aria-live="polite">${receipt && html`<${Preview} receipt=${receipt} />`}</div>
      <div class="form-end">
        <${Submit}>${ready ? `Add ${counted(ready, noun)}` : "Check them"}<//>
        <span class="soft">Nothing is added yet.</span>
      </div>
    <//>`;
}
