"""Keeps the URLs that were used lately in memory. A row changes about six times on its way, mostly in pairs."""

import sqlite3

from evercrawl_scheduler.state.rows import Row, UrlRow
from evercrawl_scheduler.state.tables import Tables, values_of

MAX_RECENT = 1000
MAX_RECENT_BYTES = 2 * 2**20  # of links and feeds' items. Each partition of a replica has a buffer


class BufferedTables(Tables):
    """Call `flush` before a commit, and drop it after a rollback."""

    def __init__(self, tables: Tables) -> None:
        self._db = tables._db
        # As values, since each reader must get a row of its own.
        self._recent: dict[tuple[int, str], tuple[object, ...]] = {}
        self._recent_bytes = 0
        self._unwritten: dict[tuple[int, str], None] = {}
        self._unwritten_products: set[tuple[str, str]] = set()

    def write(self, key: str, row: Row | None) -> None:
        if isinstance(row, UrlRow):
            self._unwritten[row.seed_number, row.url_key] = None
            self._unwritten_products.add((row.run_id, row.product))
            self._keep(row)
            return
        if key.startswith("url/"):
            self._forget()
        super().write(key, row)

    def flush(self) -> None:
        for place in self._unwritten:
            super().write("", UrlRow(*self._recent[place]))  # type: ignore[arg-type]
        self._unwritten.clear()
        self._unwritten_products.clear()

    def url(self, seed_number: int, url_key: str) -> UrlRow | None:
        values = self._recent.get((seed_number, url_key))
        return UrlRow(*values) if values else super().url(seed_number, url_key)  # type: ignore[arg-type]

    def urls_after(self, seed_number: int, url_key: str, limit: int) -> list[UrlRow]:
        """A run that opens looks each of them up again."""
        self._forget()
        rows = super().urls_after(seed_number, url_key, limit)
        for row in rows:
            self._keep(row)
        return rows

    def has_product(self, run_id: str, product: str) -> bool:
        return (run_id, product) in self._unwritten_products or super().has_product(run_id, product)

    def _select(self, query: str, parameters: tuple[object, ...]) -> sqlite3.Cursor:
        self.flush()
        return super()._select(query, parameters)

    def _keep(self, row: UrlRow) -> None:
        self._recent[row.seed_number, row.url_key] = values_of(row)
        self._recent_bytes += len(row.links) + len(row.feed_items)
        if len(self._recent) > MAX_RECENT or self._recent_bytes > MAX_RECENT_BYTES:
            self._forget()

    def _forget(self) -> None:
        self.flush()
        self._recent.clear()
        self._recent_bytes = 0
