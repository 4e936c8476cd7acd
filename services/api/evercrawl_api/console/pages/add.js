import { Refusal, get, sendSeed } from "../api.js";
import { h, route, show } from "../dom.js";
import { heading, notice } from "../widgets.js";

const NEXT_RUN = { weekday: "long", day: "numeric", month: "long", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

function field(name, label, hint, attributes = {}, input = h("input")) {
  for (const [key, value] of Object.entries({ id: name, name, ...attributes })) input.setAttribute(key, value);
  return h("div", h("label", { for: name }, label), input, h("small", hint));
}

export async function addPage(view) {
  await get(["schedule"], { when: "daily" }); // so that a missing token shows before the form is filled in
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = h("select", [...new Set([own, "UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => h("option", zone)));
  const [preview, problem] = [h("div", { id: "next-runs", "aria-live": "polite" }), h("div", { role: "alert", hidden: "" })];
  const more = h(
    "details",
    h("summary", "More options"),
    h(
      "div.stack",
      field("id", "Name", "A shop that has this name already is replaced."),
      field("rate", "Requests a second", "Stay low unless the shop has agreed.", { placeholder: "1", inputmode: "decimal" }),
      field("max_pages", "Most pages in a run", "", { placeholder: "No limit", inputmode: "numeric" }),
      field("currency", "Currency", "Settles a bare $, and flags any other currency.", { placeholder: "Such as EUR" }),
    ),
  );
  const form = h(
    "form.card.padded.stack",
    { submit: (event) => (event.preventDefault(), view.attempt(add)) },
    field("url", "Address", "Its home page or a category. You must be entitled to crawl it.", { placeholder: "shop.example", required: "", inputmode: "url" }),
    h(
      "div.halves",
      field("scheduler", "Schedule", "Or “every monday at 8am”, “every 6 hours”, cron.", { value: "every day at 02:30", maxlength: 200 }),
      field("timezone", "Time zone", "", {}, zones),
    ),
    preview,
    more,
    problem,
    h("div", h("button.primary", "Add and run now")),
  );
  const values = () => Object.fromEntries(new FormData(form));

  async function showNextRuns() {
    const { scheduler: when, timezone } = values();
    const answer = when.trim() && (await get(["schedule"], { when, timezone }).catch((error) => error));
    if (when !== values().scheduler || timezone !== values().timezone) return;
    if (!answer) return show(preview, notice("plain", "With no schedule, it runs once."));
    if (answer instanceof Error) return show(preview, notice("bad", answer.message.replace(/^when:/, "The schedule")));
    const runs = answer.next_runs.map((run) => h("li", new Date(run).toLocaleString("en-GB", { ...NEXT_RUN, timeZone: answer.timezone })));
    show(preview, h("div.notice.good", h("strong", "It runs now, and then on"), h("ol", runs)));
  }

  async function add() {
    for (const input of form.elements) input.ariaInvalid = null;
    form.querySelector("button").disabled = true;
    try {
      const [entry] = (await sendSeed(values())).entries;
      location.hash = route("shop", entry.site, entry.id);
    } catch (error) {
      if (!(error instanceof Refusal && error.body.entries)) throw error;
      const [entry] = error.body.entries;
      const input = form.elements[entry.field];
      show(problem, notice("bad", entry.message.replace(/^\w+/, input?.labels[0].textContent ?? "$&")));
      [problem.hidden, more.open] = [false, more.open || more.contains(input)];
      if (input) (input.ariaInvalid = "true"), input.focus();
    } finally {
      form.querySelector("button").disabled = false;
    }
  }

  for (const name of ["scheduler", "timezone"]) form.elements[name].addEventListener("input", showNextRuns);
  view.show(h("div.narrow.stack", heading("Add a shop", "evercrawl finds its products by itself."), form));
  form.elements.url.focus();
  await showNextRuns();
}
