import { send } from "../../lib/api.js";

const underWay = new Map();

export const keyOf = (match) => `${match.site} ${match.offer_id} ${match.id}`;

// The keyboard is faster than the server, and the last word on an offer must arrive last.
export function sendVerdict({ site, offer_id, id }, verdict) {
  const post = () => send("POST", ["matches", site, offer_id, verdict], { id });
  const sending = underWay.get(offer_id)?.then(post, post) ?? post();
  underWay.set(offer_id, sending);
  return sending;
}
