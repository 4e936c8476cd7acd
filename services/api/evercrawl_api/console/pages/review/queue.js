// The doubtful matches, one at a time. The next one shows at once, while the verdict is still on its way.

import { isRepeatClick } from "../../lib/actions.js";
import { html, useLayoutEffect, useRef, useState } from "../../lib/html.js";
import { useList } from "../../lib/lists.js";
import { complain } from "../../lib/messages.js";
import { setView } from "../../lib/router.js";
import { mayWrite } from "../../lib/session.js";
import { count, sentence } from "../../lib/words.js";
import { Download } from "../../parts/buttons.js";
import { Card, Empty, Notice, Pending } from "../../parts/layout.js";
import { Pair } from "./pair.js";
import { keyOf, sendVerdict } from "./verdicts.js";

const AHEAD = 3; // more are read when so few are left

function useKeys(handlers) {
  const latest = useRef();
  latest.current = handlers;
  useLayoutEffect(() => {
    function press(event) {
      const isElsewhere = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, dialog");
      if (!isElsewhere && !event.repeat) latest.current[event.key.toLowerCase()]?.();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

function useQueue(id, pair) {
  const list = useList(["matches"], { status: "review", id }, { size: 20 });
  const [[decided, setDecided], [undone, setUndone]] = [useState([]), useState([])];
  const gone = new Set(decided.map(({ match }) => keyOf(match)));
  const waiting = [...new Map([...undone, ...list.rows].map((one) => [keyOf(one), one])).values()]
    .filter((one) => !gone.has(keyOf(one)));
  const index = Math.max(waiting.findIndex((one) => keyOf(one) === pair), 0);
  const [match, hasMore] = [waiting[index], Boolean(list.data?.next)];
  const show = (one) => one && setView({ pair: keyOf(one) });

  // With the pair in the address, no refresh can put another under the user's finger.
  useLayoutEffect(() => void show(match), [match && keyOf(match)]);
  useLayoutEffect(() => {
    if (hasMore && !list.isLoading && waiting.length - index <= AHEAD) list.showMore();
  }, [waiting.length - index, list.isLoading]);

  function bringBack(entry) {
    setDecided((old) => old.filter((one) => one !== entry));
    setUndone((old) => [entry.match, ...old]);
    show(entry.match);
  }

  function decide(verdict) {
    const entry = { match, verdict };
    setDecided((old) => [entry, ...old]);
    show(waiting[index + 1]);
    sendVerdict(match, verdict).catch((error) => {
      complain(error);
      setDecided((old) => old.filter((one) => one !== entry));
    });
  }

  function undo() {
    bringBack(decided[0]);
    sendVerdict(decided[0].match, "undo").catch(complain);
  }

  const place = `${index + 1} of ${count(waiting.length)}${hasMore ? " or more" : ""}`;
  const step = (by) => show(waiting.at((index + by) % waiting.length));
  return { list, match, place, last: decided[0], decide, undo, step };
}

const Key = ({ name, shown = name, onPress, children, ...more }) => html`
  <button aria-keyshortcuts=${name} onClick=${(event) => isRepeatClick(event) || onPress()} ...${more}>
    ${children}<kbd aria-hidden="true">${shown}</kbd>
  </button>`;

export function Queue({ id, pair }) {
  const { list, match, place, last, decide, undo, step } = useQueue(id, pair);
  const [confirm, reject] = ["confirm", "reject"].map((verdict) => () => match && mayWrite() && decide(verdict));
  useKeys({ y: confirm, n: reject, u: () => last && undo(), arrowright: () => step(1), arrowleft: () => step(-1) });
  if (!list.data) return html`<${Pending} error=${list.error} />`;
  const tools = html`
    ${match && html`<span class="soft">${place}</span>`}
    <${Download} path=${list.path} query=${list.query} />`;
  return html`
    <${Card} title="Is it the same product?" tools=${tools}>
      ${list.data.message && html`<p class="remark">${sentence(list.data.message)}</p>`}
      ${!match ? html`<${Empty}>${list.data.next ? "Looking…" : "No match waits for you."}<//>` : html`
        <div aria-live="polite">
          <${Pair} match=${match} />
          <p class="footnote">
            ${match.reasons.length > 0 && `${sentence(match.reasons.join("; "))} `}Marked words are on one side only.
          </p>
        </div>
        <div class="verdicts">
          ${mayWrite() && html`
            <${Key} name="Y" class="primary" onPress=${confirm}>Same product<//>
            <${Key} name="N" onPress=${reject}>Different<//>`}
          <${Key} name="ArrowLeft" shown="←" class="quiet apart" onPress=${() => step(-1)}>Previous<//>
          <${Key} name="ArrowRight" shown="→" class="quiet" onPress=${() => step(1)}>Skip<//>
        </div>`}
    <//>
    ${last && html`
      <${Notice} action=${html`<${Key} name="U" onPress=${undo}>Undo<//>`}>
        “${last.match.offer_name}” ${last.verdict === "confirm" ? "is" : "is not"} your “${last.match.name}”.
      <//>`}`;
}
