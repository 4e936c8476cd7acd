import { send } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { tell } from "../lib/messages.js";
import { setView } from "../lib/router.js";
import { mayWrite } from "../lib/session.js";
import { counted, sentence } from "../lib/words.js";
import { Action } from "../parts/buttons.js";
import { Icon } from "../parts/icons.js";
import { Heading, Notice } from "../parts/layout.js";
import { ask } from "../parts/question.js";
import { ListCard } from "../parts/table.js";
import { Badge, SiteName, When } from "../parts/values.js";
import { KINDS, NewNotification } from "./notifications/new.js";

const MOST_NAMED = 5;

async function test({ name }) {
  const answer = await send("POST", ["notifications", name, "test"]);
  tell(answer.message ?? `The test of “${name}” got through.`);
}

async function remove({ name }) {
  if (!(await ask(`Remove “${name}”?`, "What it has not delivered yet is dropped.", "Remove"))) return;
  await send("DELETE", ["notifications", name]);
  tell("The notification is removed.");
}

function conditions(rule) {
  const share = (number) => `${parseFloat(number)}% or more`;
  const all = [
    rule.undercut && "A shop undercuts you",
    rule.drop && `A price drops by ${share(rule.drop)}`,
    rule.rise && `A price rises by ${share(rule.rise)}`,
    ...rule.below.map((limit) => `A price gets below ${limit}`),
    ...rule.kinds.map((kind) => KINDS[kind] ?? kind),
  ].filter(Boolean);
  const only = [...rule.sites.map((site) => html`<${SiteName} site=${site} />`), ...rule.tags, ...rule.products];
  const named = only.slice(0, MOST_NAMED).map((one, index) => [index > 0 && ", ", one]);
  const rest = only.length > MOST_NAMED && ` and ${only.length - MOST_NAMED} more`;
  return html`
    ${(all.length ? all : ["Any change"]).map((text) => html`<div>${text}</div>`)}
    ${only.length > 0 && html`<small>Only ${named}${rest}</small>`}
    ${rule.digest && html`<small>As a digest (${rule.digest}, ${rule.timezone})</small>`}`;
}

const destination = (one) => html`
  <div>
    <div class="inline">${one.to}${one.state === "failing" && html`<${Badge} name="failing" />`}</div>
    ${one.last_error && html`<p class="toned bad">${sentence(one.last_error)}</p>`}
    <small>
      ${one.failing_since && html`It began to fail <${When} time=${one.failing_since} />. `}
      ${one.last_sent_at ? html`Last sent <${When} time=${one.last_sent_at} />.` : "Nothing sent yet."}
      ${one.waiting > 0 && ` ${counted(one.waiting, "change waits", "changes wait")}.`}
    </small>
  </div>`;

const actions = (rule) => html`
  <${Action} class="small" onClick=${() => test(rule)}>Send a test<//>
  <${Action} class="small" onClick=${() => remove(rule)}>Remove<//>`;

const COLUMNS = [
  { title: "Name", cell: (rule) => html`<strong>${rule.name}</strong>` },
  { title: "When", cell: conditions },
  { title: "To", kind: "wide", cell: (rule) => rule.destinations.map(destination) },
];

function SigningKey({ secret, onDone }) {
  const copy = () => navigator.clipboard.writeText(secret).then(() => tell("The key is copied."));
  const buttons = html`
    <div class="inline">
      ${navigator.clipboard && html`<${Action} onClick=${copy}>Copy<//>`}
      <button onClick=${onDone}>I have saved it</button>
    </div>`;
  return html`
    <${Notice} tone="warn" action=${buttons}>
      <strong>Save this signing key. It is not shown again.</strong>
      <p>Your webhook checks each message with it: <code class="secret">${secret}</code></p>
    <//>`;
}

export function NotificationsPage({ view }) {
  const [list, [secret, setSecret]] = [useList(["notifications"], {}), useState(null)];
  const isAdding = mayWrite() && view.add;

  function close(made) {
    if (made) setSecret(made);
    setView({ add: null });
    scrollTo(0, 0);
  }

  const columns = [...COLUMNS, mayWrite() && { title: "Actions", kind: "actions", cell: actions }];
  return html`
    <${Heading} title="Notifications" about="Be told of changes by mail, in a chat, or by webhook.">
      ${mayWrite() && !isAdding && html`
        <button class="primary" onClick=${() => setView({ add: 1 })}><${Icon} name="add" />New notification</button>`}
    <//>
    ${secret && html`<${SigningKey} secret=${secret} onDone=${() => setSecret(null)} />`}
    ${isAdding && html`<${NewNotification} taken=${list.rows.map((rule) => rule.name)} onClose=${close} />`}
    <${ListCard} title="Your notifications" list=${list} columns=${columns} keyOf=${(rule) => rule.name}
      empty="There are none yet." />`;
}
