// Reads a site's stored pages again. The job is in the address, so a reload goes on showing it.

import { send } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useGet } from "../../lib/loading.js";
import { href, setView } from "../../lib/router.js";
import { count, counted, sentence } from "../../lib/words.js";
import { Action } from "../../parts/buttons.js";
import { Notice } from "../../parts/layout.js";

function Job({ site, job }) {
  const { data, error } = useGet(["reextract", site, job], {}, { every: (one) => (one.state === "running" ? 1 : 0) });
  if (error && error.status !== 404) return html`<${Notice} tone="bad">${sentence(error.message)}<//>`;
  if (data?.state === "failed") return html`<${Notice} tone="bad">${sentence(data.message)}<//>`;
  const { pages = 0, corrected = 0, added = 0, withdrawn = 0 } = data?.counts ?? {};
  if (data?.state !== "done") return html`<${Notice} tone="busy">Reading the pages again: ${count(pages)} so far.<//>`;
  return html`
    <${Notice} tone="good">
      <strong>The history is corrected.</strong>
      <p>From ${counted(pages, "page")}: ${counted(corrected, "stored row")} rewritten, ${count(added)} added,
        and ${count(withdrawn)} withdrawn. A row also counts if only its source or its flags differ.
        <a href=${href(["changes"], { site, kind: "price" })}> See which prices changed</a>.</p>
    <//>`;
}

export function Correction({ site, job, isDue }) {
  const start = async () => setView({ job: (await send("POST", ["reextract", site])).job });
  return html`
    <div class="padded stack">
      <p class="soft">It reads all of the shop's stored pages again, with the saved rules. It fetches nothing.</p>
      <div><${Action} class=${isDue && !job ? "primary" : null} onClick=${start}>Correct the history<//></div>
      <div role="status">${job && html`<${Job} key=${job} site=${site} job=${job} />`}</div>
    </div>`;
}
