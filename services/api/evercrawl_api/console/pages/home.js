import { useBusy } from "../lib/busy.js";
import { html, useLayoutEffect } from "../lib/html.js";
import { useGet } from "../lib/loading.js";
import { go } from "../lib/router.js";
import { Pending } from "../parts/layout.js";

export function HomePage() {
  const { data, error } = useGet(["catalog"], { limit: 1 });
  useBusy(!error);
  useLayoutEffect(() => {
    if (data) go([data.items.length || data.next || data.own_shop ? "compare" : "shops"], {}, { replace: true });
  }, [data]);
  return html`<${Pending} error=${error} />`;
}
