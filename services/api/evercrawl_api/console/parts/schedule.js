// A schedule in words or as cron, with its time zone and what it comes to.

import { get } from "../lib/api.js";
import { html, useMemo, useState } from "../lib/html.js";
import { useLoad } from "../lib/loading.js";
import { ownZone } from "../lib/times.js";
import { sentence } from "../lib/words.js";
import { useTyping } from "./filters.js";
import { Field } from "./forms.js";

const NEXT_RUN = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };

function Preview({ when, timezone, without }) {
  const load = ({ signal }) => (when ? get(["schedule"], { when, timezone }, { signal }) : null);
  const { data, error } = useLoad(load, [when, timezone]);
  if (error) return html`<p class="toned bad">${sentence(error.message.replace(/^when:/, "The schedule"))}</p>`;
  if (!data) return html`<p class="soft">${without}</p>`;
  const time = (run) => new Date(run).toLocaleString([], { ...NEXT_RUN, timeZone: data.timezone });
  return html`
    <p>${sentence(data.meaning)} <span class="soft">Next:</span></p>
    <ol class="inline">${data.next_runs.map((run) => html`<li class="tag">${time(run)}</li>`)}</ol>`;
}

// `when` and `zone` are bound to a draft.
export function ScheduleFields({ label = "Schedule", when, zone, without = "With no schedule, it runs once." }) {
  const [settled, setSettled] = useState(when.value);
  const [, type] = useTyping(settled, setSettled);
  const zones = useMemo(() => [...new Set([zone.value, ownZone(), "UTC", ...Intl.supportedValuesOf("timeZone")])], []);

  function onValue(text) {
    when.onValue(text);
    type(text);
  }

  return html`
    <div class="columns">
      <${Field} label=${label} ...${when} onValue=${onValue} maxlength="200"
        hint="Such as “every day 02:30”, “weekly on monday”, “every 6 hours”, or cron." />
      <${Field} label="Time zone" ...${zone} choices=${zones.map((one) => [one, one])} />
    </div>
    <div class="next-runs" aria-live="polite">
      <${Preview} when=${settled} timezone=${zone.value} without=${without} />
    </div>`;
}
