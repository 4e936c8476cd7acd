"""Lists the partitions that exist, which Cassandra could find only by reading them all.

It keeps sorted groups of names, such as all sites, or the months in which a site had runs.
"""

from collections.abc import Iterator

from evercrawl_store.cells import Cells
from evercrawl_store.name_journal import NameJournal
from evercrawl_store.tables import BATCH, SHELVES, Backend, month_of

MAX_REMEMBERED = 20_000
SITES_AT_ONCE = 50  # for a reader that wants only a page


class PartitionIndex:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._written: set[tuple[str, str]] = set()
        self.site_journal = NameJournal(backend, "site")

    async def add(self, group: str, name: str, seconds: int = 0, journal: NameJournal | None = None) -> None:
        if (group, name) not in self._written:
            await self._backend.put(SHELVES, (group, name), "{}", None, seconds)
            if journal:
                await journal.note([name])
            if len(self._written) >= MAX_REMEMBERED:
                self._written.clear()
            self._written.add((group, name))

    def names(
        self, group: str, after: str | None = None, *, descending: bool = False, batch: int = BATCH
    ) -> Iterator[str]:
        rows = self._backend.scan(SHELVES, [(group,)], after=after, descending=descending, batch=batch)
        return (row.name for row in rows)

    def lists(self, group: str, name: str) -> bool:
        return any(self._backend.scan(SHELVES, [(group, name)]))

    async def has(self, group: str, name: str) -> bool:
        return bool(await self._backend.fetch(SHELVES, (group, name)))

    async def fetch_last(self, group: str) -> str | None:
        return next((row.name for row in await self._backend.fetch(SHELVES, (group,), descending=True, limit=1)), None)

    async def fetch_names(self, group: str) -> list[str]:
        return [name async for name, _ in Cells(self._backend, SHELVES).fetch_all((group,))]

    async def fetch_sites(self) -> list[str]:
        return await self.fetch_names("sites")

    async def fetch_months(self, site: str) -> list[str]:
        return [row.name for row in await self._backend.fetch(SHELVES, (f"months {site}",))]

    async def add_site(self, site: str) -> None:
        await self.add("sites", site, journal=self.site_journal)

    async def add_run(self, site: str, run_id: str) -> None:
        await self.add_site(site)
        await self.add(f"months {site}", month_of(run_id))

    def sites(self) -> Iterator[str]:
        return self.names("sites")

    def sites_after(self, site: str | None, *, descending: bool = False) -> Iterator[str]:
        return self.names("sites", site, descending=descending, batch=SITES_AT_ONCE)

    def months(self, site: str) -> list[str]:
        return list(self.names(f"months {site}"))

    def months_back(self, site: str, run_id: str | None) -> list[str]:
        """Newest first, from that of the run."""
        own = run_id and month_of(run_id)
        return [*filter(None, [own]), *self.names(f"months {site}", own, descending=True)]
