"""Stores the catalogue. Its topic has one partition, so one writer at a time numbers its versions."""

import asyncio
from datetime import UTC, datetime
from decimal import Decimal

from evercrawl_core.catalog.entries import EditFromText, fault_of, is_product_id
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.catalog import CatalogEdit, ExchangeRates
from evercrawl_core.contracts.records.matches import UndercutCheck
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnreadableRecordError
from evercrawl_core.runtime.concurrency import together
from evercrawl_core.runtime.stage import Outbox
from evercrawl_store.catalog import PRODUCT_FIELDS
from evercrawl_store.cells import Cell
from evercrawl_store.documents import Document
from evercrawl_store.matches import MatchStatus
from evercrawl_store.store import Store

AT_ONCE = 100
_PRICE = ("price", "currency")
_WORDS = [name for name in PRODUCT_FIELDS if name not in _PRICE]


class CatalogWriter:
    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox
        self._in_turn = asyncio.Lock()

    async def edit(self, edit: CatalogEdit, faults: tuple[str, ...] = ()) -> None:
        """Good products are applied, and then the record is set aside for its bad ones, as their sender's fault."""
        faults += tuple(filter(None, map(fault_of, edit.products)))
        async with self._in_turn:
            if not (edit.id and await self._store.receipts.fetch(edit.id) is not None):
                good = {one.id: to_plain(one) for one in edit.products if not fault_of(one)}
                await self._apply(list((dict.fromkeys(filter(is_product_id, edit.removed)) | good).items()))
                await self._acknowledge(edit.id)
        if faults:
            raise UnreadableRecordError(f"{len(faults)} not applied, and the others were: {'; '.join(faults)}")

    async def edit_from_text(self, read: EditFromText) -> None:
        await self.edit(read.edit, read.faults)

    async def set_rates(self, record: ExchangeRates) -> None:
        if not all(rate.is_finite() and rate > 0 for rate in record.rates.values()):
            raise UnreadableRecordError("a rate is not above 0")
        await self._store.catalog.put_rates(record.rates)
        await self._acknowledge(record.id)

    async def _apply(self, products: list[tuple[str, Document | None]]) -> None:
        version, is_reworded = await self._store.catalog.fetch_version() + 1, False
        for start in range(0, len(products), AT_ONCE):
            is_reworded |= any(await together(self._put(*one, version) for one in products[start : start + AT_ONCE]))
        if is_reworded:
            await self._store.catalog.put_version(version)

    async def _put(self, product_id: str, new: Document | None, version: int) -> bool:
        """Whether the matcher must hear of it, which a replay must answer as the first try did."""
        stored = await self._store.catalog.fetch(product_id)
        old, stamp = (stored.document, stored.stamp) if stored else (None, 0)
        if new is None:
            if old:
                await self._store.catalog.put(product_id, Cell(None, stamp + 1))
            return stored is not None
        same = old if old and all(old[name] == new[name] for name in _WORDS) else None
        new |= {"version": same["version"] if same else version}
        if any(new[name] != (old or {}).get(name) for name in _PRICE):
            await self._store.catalog.put_price(new, datetime.now(UTC))
        if old and (lower := old.get("raised_from") or _lower_price(old, new)):
            # Kept until the sites' writers have been asked, and stored first so that they see the new price.
            await self._store.catalog.put(product_id, Cell(new | {"raised_from": lower}, stamp := stamp + 1))
            await self._ask_about_undercuts(product_id, Decimal(lower))
        if new != old:
            await self._store.catalog.put(product_id, Cell(new, stamp + 1))
        return bool(new["version"] == version)

    async def _ask_about_undercuts(self, product_id: str, raised_from: Decimal) -> None:
        now = datetime.now(UTC)
        await together(
            self._outbox.send(Topic.PRODUCTS, UndercutCheck(one["site"], one["offer_id"], product_id, now, raised_from))
            for one in await self._store.matches.fetch_of_product(product_id)
            if one["status"] == MatchStatus.MATCHED
        )

    async def _acknowledge(self, record_id: str | None) -> None:
        if record_id:
            await self._store.receipts.put(record_id, {"is_stored": True})


def _lower_price(old: Document, new: Document) -> str | None:
    is_comparable = old["price"] and new["price"] and old["currency"] == new["currency"]
    return old["price"] if is_comparable and Decimal(old["price"]) < Decimal(new["price"]) else None
