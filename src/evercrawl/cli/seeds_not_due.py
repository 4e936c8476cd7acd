"""The offers of the seeds that `crawl --due` did not run, which its file must not lose."""

from collections.abc import Iterator

from evercrawl.embedded.database import Database
from evercrawl_core.contracts.records.seeds import TYPED_SEED_PREFIX
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_store.documents import Document
from evercrawl_store.store import Store


def offers_of_seeds_not_due(database: Database, runs: list[Document]) -> Iterator[Document]:
    """As `export` gives them, but none that `runs` have just found."""
    crawled, found_now = {seed_id for run in runs for seed_id in run["seeds"]}, {run["run_id"] for run in runs}
    by_site: dict[str, set[str]] = {}
    for row in database.scheduler.state.seeds.values():
        if not (row.state == SeedState.REMOVED or row.seed_id in crawled or row.seed_id.startswith(TYPED_SEED_PREFIX)):
            by_site.setdefault(row.site, set()).add(row.seed_id)
    store = database.store
    for site, seed_ids in sorted(by_site.items()):
        theirs = {run["run_id"] for run in store.runs.of_site(site) if not seed_ids.isdisjoint(run["seeds"])}
        for offer in store.offers.latest(site):
            if not offer["delisted_at"] and offer["run_id"] not in found_now and _was_seen_in(store, offer, theirs):
                yield offer


def _was_seen_in(store: Store, offer: Document, run_ids: set[str]) -> bool:
    """Another seed of its shop may have seen it last."""
    return offer["run_id"] in run_ids or any(
        run_id in run_ids and cell.document
        for run_id, cell in store.offers.history_of(offer["site"], offer["offer_id"])
    )
