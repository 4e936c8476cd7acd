"""Refuses a site, a run, an offer or a product that is not known. It would look like one with nothing to show."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evercrawl.cli.seed_names import LISTING_DELAY_SECONDS
from evercrawl.cli.store_choice import cluster_settings
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl_store.store import Store


def check_site(store: "Store", site: str | None, db: Path | None) -> None:
    from evercrawl_store.known_sites import why_unknown

    deadline = time.monotonic() + LISTING_DELAY_SECONDS * bool(cluster_settings(db))
    while site and (words := why_unknown(store, site)):
        if time.monotonic() >= deadline:
            raise FatalError(f"The site {words} `evercrawl runs` and `evercrawl seeds list` show them all.")
        time.sleep(0.3)


def run_named(store: "Store", run_id: str) -> dict[str, Any]:
    run = store.runs.find(run_id) if run_id.isascii() and 0 < len(run_id) < 100 else None
    if run is None:
        raise FatalError(f"There is no run {run_id!r}. `evercrawl runs` shows them all.")
    return run


def site_of_offer(store: "Store", offer_id: str) -> str:
    site = store.offers.site_of(offer_id) if offer_id.isascii() and 0 < len(offer_id) < 100 else None
    if site is None:
        raise FatalError(f"There is no offer {offer_id!r}. `evercrawl export --delisted` shows each offer_id.")
    return site


def check_products(store: "Store", product_ids: Sequence[str]) -> None:
    from evercrawl_core.catalog.entries import is_product_id

    known = {row["id"] for row in store.catalog.named(filter(is_product_id, product_ids))}
    if missing := [one for one in product_ids if one not in known]:
        raise FatalError(f"The catalogue has no product {missing[0]!r}. `evercrawl catalog list` shows each id.")
