"""The matcher's own memory: the products that each offer may be, and which catalogue each site has met."""

from evercrawl_core.runtime.concurrency import together
from evercrawl_store.cells import Cells, fetch_rows
from evercrawl_store.tables import CATALOG_STATE, SHORTLISTS, Backend, Key, Row, buckets, in_bucket

_SWEPT_SITES = "swept"


class Shortlists:
    """A row is text that only the matcher reads."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._state = Cells(backend, CATALOG_STATE)

    async def fetch_all(self, site: str) -> list[Row]:
        return [row for rows in await together(map(self._fetch_bucket, buckets(site))) for row in rows]

    async def put(self, site: str, offer_id: str, text: str, stamp: int) -> None:
        await self._backend.put(SHORTLISTS, in_bucket(site, offer_id), text, stamp)

    async def fetch_version(self, site: str) -> int:
        cell = await self._state.fetch((_SWEPT_SITES, site))
        return cell.stamp if cell else 0

    async def put_version(self, site: str, version: int) -> None:
        await self._state.put((_SWEPT_SITES, site), {}, version)

    async def _fetch_bucket(self, bucket: Key) -> list[Row]:
        return [row async for row in fetch_rows(self._backend, SHORTLISTS, bucket)]
