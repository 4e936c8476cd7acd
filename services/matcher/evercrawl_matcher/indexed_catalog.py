"""One version of the catalogue, ready to be searched."""

import asyncio
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from evercrawl_core.contracts.plain import from_plain
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.runtime import metrics
from evercrawl_matching.items import Candidate, Item
from evercrawl_matching.products import item_of
from evercrawl_store.catalog import PRODUCT_FIELDS
from evercrawl_store.store import Store

if TYPE_CHECKING:
    from evercrawl_matching.catalog import Catalog


class IndexedCatalog:
    def __init__(self, version: int) -> None:
        self.version = version
        self._items: list[Item] = []
        self._worded_in: dict[str, int] = {}  # by product, a version
        self._own_sites: dict[str, str] = {}
        self._newer: dict[int, frozenset[str]] = {}

    @classmethod
    async def load(cls, store: Store, version: int) -> "IndexedCatalog":
        """It may get products of a later version too. Those are looked at again then."""
        catalog = cls(version)
        async for row in store.catalog.fetch_all():
            product = from_plain(Product, {name: row[name] for name in PRODUCT_FIELDS})
            catalog._items.append(item_of(product))
            catalog._worded_in[product.id] = row["version"]
            if product.site:
                catalog._own_sites[product.id] = product.site
        return catalog

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, product_id: str) -> bool:
        return product_id in self._worded_in

    def newer_than(self, version: int) -> frozenset[str]:
        if version not in self._newer:
            self._newer[version] = frozenset(one for one, worded in self._worded_in.items() if worded > version)
        return self._newer[version]

    async def shortlists(self, site: str, offers: Sequence[Item]) -> list[tuple[Candidate, ...]]:
        """A shop is no competitor for its own products."""
        metrics.MATCHED_OFFERS.inc(len(offers))
        found = await asyncio.to_thread(lambda: self._index.shortlists(offers)) if offers else []
        return [() if any(self._own_sites.get(one.product_id) == site for one in ones) else ones for ones in found]

    async def may_concern(self, product_ids: frozenset[str], offers: Sequence[Item]) -> list[bool]:
        return await asyncio.to_thread(lambda: self._index.may_concern(product_ids, offers))

    @cached_property
    def _index(self) -> "Catalog":
        from evercrawl_matching.catalog import Catalog  # a crawl that finds no new words never loads numpy

        return Catalog(self._items)
