"""Which of a site's offers are one seed's."""

from itertools import islice

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.status import RunState
from evercrawl_store.clue_keys import page_keys
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

MAX_PRODUCTS = 10_000  # as many as a watch list may name
MAX_LOOKED_UP = 200  # of its pages, to find the offers that have left them
MAX_RUNS = 300


def offer_ids_of_seed(store: Store, seed: Document) -> set[str] | None:
    """Those that its runs have seen since the last complete one began. None if they are too many to name."""
    site, ids = seed["site"], set[str]()
    runs = (run for run in islice(store.runs.newest_first(site), MAX_RUNS) if seed["id"] in run["seeds"])
    for run in islice((run for run in runs if run["counts"].get(Outcome.PRODUCT) and not run["dropped_at"]), 3):
        if run["counts"][Outcome.PRODUCT] > MAX_PRODUCTS:
            return None
        ids.update(offer_id for offer_id, cell in store.offers.keys_of_run(run["run_id"]) if cell.document is not None)
        if run["state"] == RunState.COMPLETE:
            break
    if len(seed["watch"]) <= MAX_LOOKED_UP:
        keys = (key for url in seed["watch"] for key in page_keys(url, seed.get("in_market"), seed["ignore_params"]))
        ids.update(store.clues.offer_ids_of_any(site, keys))
    return ids
