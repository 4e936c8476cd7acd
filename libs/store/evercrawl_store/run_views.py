"""A run and its URLs, as the commands and the API show them."""

from collections.abc import Iterator

from evercrawl_core.causes.advice import advice_of
from evercrawl_core.causes.reasons import reason_of
from evercrawl_core.contracts.outcomes import PAGES, Outcome
from evercrawl_core.contracts.records.status import RunState, SeedState
from evercrawl_store.clue_keys import page_keys
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

Place = tuple[str, str]  # from which a listing can go on
Entries = Iterator[tuple[Place, Document | None]]  # None for a row that was read and passed over
_UNREQUESTED = (Outcome.SKIPPED, Outcome.CAPPED, Outcome.UNJUDGED)
_FAILED, _FETCHED = "outcomes", "pages"  # the two parts of a listing of format 1
_OF_FORMAT_1 = (
    "An earlier release stored this run. Its pages' outcomes are worked out from their offers, and the URLs that it "
    "did not request are not named. Its URLs expire with its pages."
)


def shown_run(store: Store, run: Document) -> Document:
    seeds = (store.seeds.get(seed_id) for seed_id in run["seeds"] if run["state"] == RunState.RUNNING)
    return run | {
        "advice": advice_of(run),
        "from_feed": run.get("from_feed", 0),
        "is_paused": {seed["state"] for seed in seeds if seed} == {SeedState.PAUSED},
    }


def urls_of_run(store: Store, run: Document, outcome: str | None = None, after: Place | None = None) -> Entries:
    """Outcome by outcome, each in the order of the crawl. Raises ValueError for a place that it never gave."""
    if _is_of_format_1(run):
        entries = _urls_of_format_1(store, run, outcome, after)
        return ((place, row if row and outcome in (None, row["outcome"]) else None) for place, row in entries)
    resumed, position = "", None
    if after:
        first, index = after[1].split("+")
        resumed, position = after[0], (abs(int(first)), int(index))
    return (
        ((one, f"{first}+{index}"), _row(url, one, detail, final_url))
        for one in _outcomes(run, outcome)
        if one >= resumed
        for (first, index), url, detail, final_url in store.run_urls.of_outcome(
            run, one, position if one == resumed else None
        )
    )


def why_urls_are_missing(store: Store, run: Document, outcome: str | None = None) -> str | None:
    """Where the listing has fewer than the run counts."""
    outcomes = _outcomes(run, outcome)
    if _is_of_format_1(run):
        return _OF_FORMAT_1 if outcomes else None
    if run["state"] == RunState.RUNNING:
        return None
    if not all(store.run_urls.has_the_first(run, one) for one in outcomes if one not in _UNREQUESTED):
        return "URLs of this run have expired with its pages, or were fetched before an upgrade. Its counts remain."
    unnamed = {one: run["counts"][one] - store.run_urls.end_of(run, one) for one in outcomes if one in _UNREQUESTED}
    if words := " and ".join(f"{count} {one}" for one, count in unnamed.items() if count > 0):
        return f"{words} URLs are only counted: there were too many to keep, or they have expired."
    return None


def offers_of_page(store: Store, page: Document) -> list[Document]:
    """What its run stored of the offers that a stored page has shown. A copy's were read from another page."""
    if not store.clues.has_site(page["site"]):
        return [row for row in _offers_of_run(store, page["run_id"]) if row["url"] == page["url"]]
    return _indexed_offers(store, page)


def _indexed_offers(store: Store, page: Document) -> list[Document]:
    keys = page_keys(page["url"], page["hints"].get("market"), page["hints"].get("ignore_params", []))
    cells = store.offers.in_run(page["run_id"], store.clues.offer_ids_of_any(page["site"], keys))
    return [cell.document for cell in cells if cell.document]


def _offers_of_run(store: Store, run_id: str) -> Iterator[Document]:
    cells = store.offers.in_run(run_id, (offer_id for offer_id, _ in store.offers.keys_of_run(run_id)))
    return (cell.document for cell in cells if cell.document)


def _outcomes(run: Document, wanted: str | None) -> list[str]:
    return sorted(one for one, count in run["counts"].items() if count and wanted in (None, one))


def _row(url: str, outcome: str, detail: str | None, final_url: str | None) -> Document:
    return {"url": url, "outcome": outcome, "reason": reason_of(url, outcome, detail), "final_url": final_url}


def _is_of_format_1(run: Document) -> bool:
    return "advice" not in run


def _urls_of_format_1(store: Store, run: Document, wanted: str | None, after: Place | None) -> Entries:
    """It stored the pages, and the outcome of each URL that gave none."""
    run_id, (part, key) = run["run_id"], after or (_FAILED, None)
    if part == _FAILED and wanted not in PAGES:
        for name, told in store.pages.outcomes_after(run_id, key):
            is_counted = told["outcome"] in run["counts"]
            yield (_FAILED, name), _row(told["url"], told["outcome"], told["detail"], None) if is_counted else None
    if wanted is None or wanted in PAGES:
        is_indexed = store.clues.has_site(run["site"])
        own_pages = set() if is_indexed else {row["url"] for row in _offers_of_run(store, run_id)}
        for name, page in store.pages.pages_after(run_id, key if part == _FETCHED else None):
            shown = {row["url"] for row in _indexed_offers(store, page)} if is_indexed else own_pages & {page["url"]}
            outcome = Outcome.PRODUCT if page["url"] in shown else Outcome.SAME_PRODUCT if shown else Outcome.NO_PRODUCT
            yield (_FETCHED, name), _row(page["url"], outcome.value, None, None)
            yield (_FETCHED, name), None  # each takes reads of its own, so a page of the listing may end here
