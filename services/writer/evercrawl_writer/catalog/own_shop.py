"""Keeps the catalogue equal to the offers of the shop that the user has named as their own."""

import math
import time

from evercrawl_core.catalog.comparing import LeftOut
from evercrawl_core.catalog.entries import PRODUCTS_PER_EDIT
from evercrawl_core.catalog.products import product_of_offer
from evercrawl_core.contracts.records.catalog import CatalogEdit, Product
from evercrawl_core.contracts.records.matches import OwnShop
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.stage import Outbox
from evercrawl_store.documents import Document
from evercrawl_store.offers import MEMORY
from evercrawl_store.store import Store

CACHE_SECONDS = 1  # only a site's own writer changes what holds for it, and a takeover is slower than this


class OwnShopCopy:
    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox
        self._site: str | None = None
        self._read_at = -math.inf
        self._orders = 0

    async def obey(self, order: OwnShop) -> None:
        """The receipt comes from the catalogue's writer, once it has all that was sent before."""
        if await self._store.receipts.fetch(order.id) is not None:
            return
        if order.is_own or await self._store.catalog.fetch_own_shop() == order.site:
            await self._keep_from_competing(order)
            await self._store.catalog.put_own_shop(order.site if order.is_own else None)
        self._read_at, self._orders = -math.inf, self._orders + 1
        products: list[Product] = []
        if order.is_own:
            async for cell in self._store.offers.fetch_all_latest(order.site):
                products += filter(None, [_product_in(cell.document)])
                if len(products) == PRODUCTS_PER_EDIT:
                    await self._outbox.send(Topic.CATALOG, CatalogEdit(None, products))
                    products = []
        await self._outbox.send(Topic.CATALOG, CatalogEdit(order.id, products))

    async def follow(self, site: str, edits: list[tuple[Document | None, Document]]) -> None:
        """Given each offer as it was stored, and as it is about to be."""
        if await self._own_site() == site:
            pairs = {new["offer_id"]: (_product_in(old), _product_in(new)) for old, new in edits}
            if changed := {offer_id: new for offer_id, (old, new) in pairs.items() if old != new}:
                removed = [offer_id for offer_id, new in changed.items() if new is None]
                await self._outbox.send(Topic.CATALOG, CatalogEdit(None, list(filter(None, changed.values())), removed))

    async def _keep_from_competing(self, order: OwnShop) -> None:
        """The shop is still the user's own once a file takes its place, until they name another."""
        if order.is_own:
            await self._store.catalog.count_again(LeftOut.OWN_SHOP)
        else:
            await self._store.catalog.leave_out(order.site, LeftOut.OWN_SHOP)

    async def _own_site(self) -> str | None:
        while time.monotonic() - self._read_at > CACHE_SECONDS:
            orders, site = self._orders, await self._store.catalog.fetch_own_shop()
            if orders == self._orders:
                self._site, self._read_at = site, time.monotonic()
        return self._site


def _product_in(row: Document | None) -> Product | None:
    if row is None or row["delisted_at"] or row.get(MEMORY, {}).get("is_withdrawn") or not row["name"]:
        return None
    return product_of_offer(row)
