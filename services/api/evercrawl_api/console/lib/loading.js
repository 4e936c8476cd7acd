// Reads what a page shows, and keeps it fresh.

import { get } from "./api.js";
import { useBusy } from "./busy.js";
import { useLayoutEffect, useRef, useState } from "./html.js";
import { complain } from "./messages.js";
import { Shared } from "./shared.js";

const RETRY_SECONDS = 4;
const REST_PER_WORK = 4; // a slow list is asked for less often
const refreshes = new Shared();

export const refreshAll = () => refreshes.set();
document.addEventListener("visibilitychange", () => document.hidden || refreshAll());

// Calls `load` when `inputs` change, after each of the user's actions, and then `every` so many seconds. That may be
// a function of the data. The old data stay until the new have come.
export function useLoad(load, inputs, { every = 0 } = {}) {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState({});
  const latest = useRef();
  latest.current = { load, every, data: state.data };

  useLayoutEffect(() => {
    let timer, controller, hasFailed;
    let isFirst = true;

    function stop() {
      clearTimeout(timer);
      controller?.abort();
    }

    async function run() {
      stop();
      const [{ signal }, started] = [(controller = new AbortController()), performance.now()];
      const update = (changes) => signal.aborted || setState((old) => ({ ...old, ...changes }));
      let { every: seconds, data } = latest.current;
      try {
        data = await latest.current.load({ signal, isFirst, old: data, preview: (part) => update({ data: part }) });
        update({ key, data, error: null });
        if (!signal.aborted) [isFirst, hasFailed] = [false, false];
        if (seconds instanceof Function) seconds = seconds(data);
      } catch (error) {
        if (signal.aborted) return;
        const isRefused = error.status < 500;
        if (!hasFailed && !(isFirst && isRefused)) complain(error); // the page itself shows a first refusal
        update({ key, error, ...(isFirst && { data: undefined }) });
        [hasFailed, seconds] = [true, isRefused && isFirst && error.status !== 404 ? 0 : RETRY_SECONDS];
      }
      const pause = Math.max(seconds * 1000, Math.min((performance.now() - started) * REST_PER_WORK, 60_000));
      if (seconds && !signal.aborted) timer = setTimeout(() => document.hidden || run(), pause);
    }

    run();
    const stopListening = refreshes.listen(run);
    return () => {
      stopListening();
      stop();
    };
  }, [key]);

  const isLoading = state.key !== key;
  useBusy(isLoading);
  return { data: state.data, error: isLoading ? null : state.error, isLoading };
}

// It also reads again when `version` changes.
export const useGet = (path, query = {}, { version, every } = {}) =>
  useLoad(({ signal }) => get(path, query, { signal }), [path, query, version], { every });
