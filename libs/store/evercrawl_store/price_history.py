"""An offer's observations, and its prices with the times at which it was gone."""

from bisect import bisect_right
from collections.abc import Iterator
from heapq import merge
from itertools import groupby, islice, takewhile
from operator import itemgetter

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_store.documents import Document
from evercrawl_store.offers import MEMORY, public
from evercrawl_store.store import Store

MAX_POINTS = 1000
MAX_RUNS = 3000  # of its site, in which gaps are looked for
RUNS_ASKED = 10  # at the start of a gap
_ANSWERS = (Outcome.NOT_FOUND, Outcome.NO_PRODUCT, Outcome.PRODUCT)  # a page that failed says nothing of its offers


def observations(store: Store, site: str, offer_id: str, before: str | None = None) -> Iterator[tuple[str, Document]]:
    """By run, the newest first, with those of the offers that were merged into it."""
    merged = (store.offers.whole(site, offer_id) or {}).get(MEMORY, {}).get("merged", [])
    histories = (store.offers.history_of(site, one, before) for one in (offer_id, *merged))
    cells = merge(*histories, key=itemgetter(0), reverse=True)
    by_run = groupby(((run_id, cell.document) for run_id, cell in cells if cell.document), itemgetter(0))
    return ((run_id, public(next(rows)[1])) for run_id, rows in by_run)


def price_points(store: Store, offer: Document) -> list[Document]:
    """The oldest first. Where its history has expired, there is still its latest price."""
    seen = dict(islice(observations(store, offer["site"], offer["offer_id"]), MAX_POINTS)) or {offer["run_id"]: offer}
    points = [
        {"at": row["fetched_at"], "run_id": run_id}
        | {name: row[name] for name in ("price", "currency", "availability")}
        for run_id, row in seen.items()
    ]
    points += _gaps(store, offer["site"], seen)
    points.sort(key=itemgetter("at"))
    if offer["delisted_at"] and points[-1]["availability"] != "delisted":
        points.append(_gone(max(offer["delisted_at"], points[-1]["at"]), None))
    return points


def _gaps(store: Store, site: str, seen: dict[str, Document]) -> Iterator[Document]:
    """After each observation, the first run of its seeds whose page answered without it."""
    order = sorted(seen)
    newest = takewhile(lambda run: run["run_id"] >= order[0], store.runs.newest_first(site))
    runs = {run["run_id"]: run for run in islice(newest, MAX_RUNS) if not run["dropped_at"]}
    for place, unseen in groupby(sorted(runs.keys() - seen.keys()), lambda run_id: bisect_right(order, run_id) - 1):
        seeds = set(runs.get(order[place], {}).get("seeds", ()))
        asked = islice((run_id for run_id in unseen if seeds.intersection(runs[run_id]["seeds"])), RUNS_ASKED)
        absences = store.absences.in_runs(asked, seen[order[place]]["url"])
        if run_id := next((one["run_id"] for one in absences if one["outcome"] in _ANSWERS), None):
            yield _gone(max(runs[run_id]["started_at"], seen[order[place]]["fetched_at"]), run_id)


def _gone(at: str, run_id: str | None) -> Document:
    return {"at": at, "run_id": run_id, "price": None, "currency": None, "availability": "delisted"}
