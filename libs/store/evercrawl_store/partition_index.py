"""Lists the partitions that exist, which Cassandra could find only by reading them all.

It keeps sorted groups of names, such as all sites, or the months in which a site had runs.
"""

from collections.abc import Iterator

from evercrawl_store.cells import Cells
from evercrawl_store.tables import SHELVES, Backend, month_of

MAX_REMEMBERED = 20_000


class PartitionIndex:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._written: set[tuple[str, str]] = set()

    async def add(self, group: str, name: str, seconds: int = 0) -> None:
        if (group, name) not in self._written:
            await self._backend.put(SHELVES, (group, name), "{}", None, seconds)
            if len(self._written) >= MAX_REMEMBERED:
                self._written.clear()
            self._written.add((group, name))

    def names(self, group: str, after: str | None = None, *, descending: bool = False) -> Iterator[str]:
        return (row.name for row in self._backend.scan(SHELVES, [(group,)], after=after, descending=descending))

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

    async def add_run(self, site: str, run_id: str) -> None:
        await self.add("sites", site)
        await self.add(f"months {site}", month_of(run_id))

    def sites(self) -> Iterator[str]:
        return self.names("sites")

    def months(self, site: str) -> list[str]:
        return list(self.names(f"months {site}"))

    def months_back(self, site: str, run_id: str | None) -> list[str]:
        """Newest first, from that of the run."""
        own = run_id and month_of(run_id)
        return [*filter(None, [own]), *self.names(f"months {site}", own, descending=True)]
