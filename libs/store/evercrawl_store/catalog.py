"""The user's own products, and what goes with them.

The catalogue's *version* rises whenever products come, go or are reworded, and not when only prices change. Each
product has the version at which it got its words.
"""

from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from decimal import Decimal

from evercrawl_core.catalog.comparing import LeftOut, market_key
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.runtime.concurrency import together
from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document, rfc3339
from evercrawl_store.journal import Journal, Note, Subject
from evercrawl_store.name_journal import NameJournal
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import BATCH, BUCKETS, CATALOG, CATALOG_STATE, OWN_PRICES, Backend, Key, bucket_of

PRODUCT_FIELDS = tuple(field.name for field in fields(Product))
_VERSION, _OWN_SHOP, _RATES = (("catalog", name) for name in ("version", "own shop", "rates"))
_CURRENCIES, _LEFT_OUT = "currencies", "left out"


class Catalog:
    def __init__(self, backend: Backend, partitions: PartitionIndex, journal: Journal) -> None:
        self._journal = journal
        self._prices = Cells(backend, OWN_PRICES)
        self._partitions = partitions
        self._products = Cells(backend, CATALOG)
        self._state = Cells(backend, CATALOG_STATE)
        self.left_out_journal = NameJournal(backend, _LEFT_OUT)

    async def fetch(self, product_id: str) -> Cell | None:
        return await self._products.fetch(_key(product_id))

    async def put(self, product_id: str, cell: Cell) -> None:
        await self._journal.put(Note(Subject.PRODUCT, (product_id,), cell.stamp))
        await self._products.put(_key(product_id), cell.document, cell.stamp)

    async def put_price(self, product: Document, at: datetime) -> None:
        point = {"at": rfc3339(at), "price": product["price"], "currency": product["currency"]}
        await self._prices.put((product["id"], str(point["at"])), point)

    def prices(self, product_id: str) -> Iterator[Document]:
        """Each that it has had, the newest first."""
        return filter(None, (cell.document for _, cell in self._prices.scan([(product_id,)], descending=True)))

    def cells(self, product_ids: Iterable[str] | None = None) -> Iterator[tuple[str, Cell]]:
        """By id, with those that were removed."""
        return self._products.scan(None if product_ids is None else map(_key, product_ids))

    async def fetch_all(self) -> AsyncIterator[Document]:
        for bucket in range(BUCKETS):
            async for _, cell in self._products.fetch_all((bucket,)):
                if cell.document:
                    yield cell.document

    def products(self, batch: int = BATCH) -> Iterator[Document]:
        keys = ((bucket,) for bucket in range(BUCKETS))
        return _shown(cell.document for _, cell in self._products.scan(keys, batch=batch))

    def named(self, product_ids: Iterable[str]) -> Iterator[Document]:
        return _shown(self._products.documents(map(_key, product_ids)))

    def is_empty(self) -> bool:
        return not self.version() or next(self.products(batch=100), None) is None

    async def fetch_version(self) -> int:
        """0 where there has never been a catalogue."""
        return int((await self._fetch_state(_VERSION)).get("version", 0))

    def version(self) -> int:
        return int((self._state.get(_VERSION) or {}).get("version", 0))

    async def put_version(self, version: int) -> None:
        await self._state.put(_VERSION, {"version": version}, version)

    async def fetch_own_shop(self) -> str | None:
        return (await self._fetch_state(_OWN_SHOP)).get("site")

    def own_shop(self) -> str | None:
        return (self._state.get(_OWN_SHOP) or {}).get("site")

    async def put_own_shop(self, site: str | None) -> None:
        await self._replace_state(_OWN_SHOP, {"site": site})

    async def fetch_rates(self) -> dict[str, Decimal]:
        return {pair: Decimal(rate) for pair, rate in (await self._fetch_state(_RATES)).items()}

    def rates(self) -> dict[str, Decimal]:
        return {pair: Decimal(rate) for pair, rate in (self._state.get(_RATES) or {}).items()}

    async def put_rates(self, rates: dict[str, Decimal]) -> None:
        await self._replace_state(_RATES, {pair: f"{rate:f}" for pair, rate in rates.items()})

    async def fetch_left_out(self, site: str, market: str | None) -> dict[str, str]:
        """Why an offer of this site and market is no competitor's, by the name that is left out."""
        names = site, market_key(site, market)
        states = await together(self._fetch_state((_LEFT_OUT, name)) for name in names)
        return {name: state["why"] for name, state in zip(names, states, strict=True) if state}

    def left_out_sites(self, names: Iterable[str] | None = None) -> dict[str, str]:
        keys: list[Key] = [(_LEFT_OUT,)] if names is None else [(_LEFT_OUT, name) for name in names]
        return {site: cell.document["why"] for site, cell in self._state.scan(keys) if cell.document}

    async def leave_out(self, site: str, why: str | None) -> None:
        """With None it counts again."""
        old = await self._state.fetch((_LEFT_OUT, site)) or Cell(None, 0)
        if why or old.document:
            await self._state.put((_LEFT_OUT, site), {"why": why} if why else None, old.stamp + 1)
        await self.left_out_journal.note([site])

    async def count_again(self, why: str) -> None:
        """Each that is left out for that reason. A try that was cut short may have left one without its note."""
        cells = {site: cell async for site, cell in self._state.fetch_all((_LEFT_OUT,))}
        await self.left_out_journal.note([site for site, cell in cells.items() if cell.document is None])
        for site, cell in cells.items():
            if cell.document and cell.document["why"] == why:
                await self.leave_out(site, None)

    async def note_watched(self, site: str, market: str | None, is_watched: bool, version: int) -> None:
        """As of that version of a seed's status. Only markets that have lost their seeds get a row."""
        key = _LEFT_OUT, market_key(site, market)
        if not is_watched or ((old := await self._state.fetch(key)) and (old.document or old.stamp == version)):
            await self._state.put(key, None if is_watched else {"why": LeftOut.NOT_WATCHED}, version)
            await self.left_out_journal.note(key[1:])

    async def note_currency(self, currency: str) -> None:
        await self._partitions.add(_CURRENCIES, currency)

    async def fetch_currencies(self) -> list[str]:
        """All that crawled shops have priced in."""
        return await self._partitions.fetch_names(_CURRENCIES)

    def currencies(self) -> list[str]:
        return list(self._partitions.names(_CURRENCIES))

    async def _fetch_state(self, key: Key) -> Document:
        cell = await self._state.fetch(key)
        return (cell and cell.document) or {}

    async def _replace_state(self, key: Key, document: Document) -> None:
        old = await self._state.fetch(key)
        await self._state.put(key, document, old.stamp + 1 if old else 1)


def _key(product_id: str) -> Key:
    return bucket_of(product_id), product_id


def _shown(rows: Iterable[Document | None]) -> Iterator[Document]:
    return ({name: row[name] for name in PRODUCT_FIELDS} for row in rows if row)
