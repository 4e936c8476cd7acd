"""Finds the seeds that a user names by id or by URL."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evercrawl.cli.printing import say
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl_store.store import Store

LISTING_DELAY_SECONDS = 5  # a cluster lists a new seed a moment after it has taken it


def resolve_names(names: list[str], db: Path | None) -> list[str]:
    is_cluster = bool(cluster_settings(db))
    try:
        with open_store(db) as store:
            deadline = time.monotonic() + LISTING_DELAY_SECONDS * is_cluster
            while True:
                known = seeds_around(store, names)
                found = {name: _ids_named(name, known) for name in names}
                if all(found.values()) or time.monotonic() >= deadline:
                    break
                time.sleep(0.3)
    except FatalError as error:
        if not is_cluster:
            raise
        say(f"{error} Sending the command unchecked.")
        return [seed_id for name in names for seed_id in _possible_ids(name)]
    if missing := [name for name, ids in found.items() if not ids]:
        raise FatalError(f"No seed has the id or URL {missing[0]!r}. `evercrawl seeds list` shows them all.")
    return [seed_id for ids in found.values() for seed_id in ids]


def seeds_around(store: "Store", names: list[str]) -> list[dict[str, Any]]:
    """At least those that have one of these ids or URLs, with the rejected ones."""
    from evercrawl_core.web.urls import site_of

    # An id is text, and an argument may be any bytes.
    ids = {one.encode(errors="replace").decode() for name in names for one in _possible_ids(name) if one}
    return store.seeds.with_rejected(ids) + store.seeds.of_sites(*map(site_of, filter(None, map(_as_url, names))))


def _ids_named(name: str, known: list[dict[str, Any]]) -> set[str]:
    ids, url = _possible_ids(name), _as_url(name)
    by_url = {seed["id"] for seed in known if seed["id"] in ids or (url and seed.get("url") == url)}
    return {name} if name in by_url else by_url


def _possible_ids(name: str) -> list[str]:
    from evercrawl_core.seeds.validation import seed_id_of

    url = _as_url(name)
    return [name[:200], seed_id_of(Seed(url))] if url else [name[:200]]


def _as_url(name: str) -> str | None:
    from evercrawl_core.seeds.fields import clean_url

    with suppress(ValueError):
        return clean_url(name)
    return None
