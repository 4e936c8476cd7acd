"""Whether a command acts on a cluster or on a file."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from evercrawl.cli.options import DEFAULT_DB

if TYPE_CHECKING:
    from evercrawl_core.runtime.settings import Settings
    from evercrawl_store.store import Store


def cluster_settings(db: Path | None) -> "Settings | None":
    """None where the command acts on a file."""
    if db is not None or not os.environ.get("EVERCRAWL_KAFKA"):
        return None
    from evercrawl_core.runtime.settings import load_settings

    return load_settings()


@contextmanager
def open_store(db: Path | None) -> Iterator["Store"]:
    if settings := cluster_settings(db):
        from evercrawl_core.runtime.logs import silence_drivers
        from evercrawl_store.cassandra import cassandra_store

        silence_drivers()
        store = cassandra_store(settings)
    else:
        from evercrawl_core.runtime.settings import load_settings
        from evercrawl_store.sqlite import SqliteBackend
        from evercrawl_store.store import Store

        store = Store(SqliteBackend(db or DEFAULT_DB, create=False), load_settings())
    with closing(store):
        yield store
