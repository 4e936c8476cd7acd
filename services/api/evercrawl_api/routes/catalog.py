import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.bodies import BODY_OF_A_FILE, BODY_RESPONSES, FILE_RESPONSES, body_of_entries, entries_of, uploaded
from evercrawl_api.catalog_models import CatalogPage, CatalogReceipt, Done, Prices
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import known_product
from evercrawl_api.gateway import Gateway
from evercrawl_api.index import queries
from evercrawl_api.index.index import Index
from evercrawl_api.index.selection import Position
from evercrawl_api.indexed_lists import Found, IndexedList
from evercrawl_api.paging import page_of
from evercrawl_api.parameters import PAGE, Cursor, Limit, ProductId, Rates, Site, Words, rates_in
from evercrawl_api.receipts import RECEIPT_RESPONSES, applied
from evercrawl_core.catalog.entries import edit_from_entries, edits_for
from evercrawl_core.contracts.records.catalog import ExchangeRates, Product
from evercrawl_core.contracts.records.matches import OwnShop
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_files.product_files import NO_PRICES, BadRow, read_products, spared_ids
from evercrawl_store.catalog import PRODUCT_FIELDS
from evercrawl_store.catalog_plan import CatalogPlan, plan_for
from evercrawl_store.documents import Document
from evercrawl_store.known_sites import why_no_catalog, why_unknown
from evercrawl_store.price_history import MAX_POINTS, price_points
from evercrawl_store.store import Store

_ENTRY = {
    "type": "object",
    "description": "A product, with the columns of a product file, or the action `remove` with an id.",
    "properties": {name: {"type": "string"} for name in ("id", "name", "brand", "gtin", "mpn", "price", "currency")}
    | {"action": {"enum": ["remove"]}},
}
_EXAMPLE: list[object] = [{"id": "K1", "name": "Steel kettle", "price": "39.90", "currency": "EUR"}]
MAX_FAULTS = 1000  # that are named


@dataclass
class _Read:
    products: list[Product]
    removed: list[str]
    faults: list[str]
    notes: list[str] = field(default_factory=list)


def routes(gateway: Gateway, index: Index) -> APIRouter:
    router = APIRouter(tags=["catalog"])

    def plan(products: list[Product], removed: list[str], keep_only: Collection[str] | None) -> CatalogPlan:
        with gateway.store() as store:
            if own := store.catalog.own_shop():
                raise RefusedError(409, None, f"The catalogue follows the shop {own}. Stop following it first.")
            planned = plan_for(store, products, keep_only=keep_only)
            if keep_only is None:
                planned.removed = [row["id"] for row in store.catalog.named(removed)]
            planned.counts["removed"] = len(planned.removed)
            return planned

    async def apply(read: _Read, keep_only: Collection[str] | None, dry_run: bool) -> Answer:
        planned = await asyncio.to_thread(plan, read.products, read.removed, keep_only)
        told = planned.counts | {"invalid": len(read.faults), "faults": read.faults[:MAX_FAULTS], "notes": read.notes}
        if dry_run:
            answer = Answer(told)
        else:  # the unchanged too, since an earlier edit may still be on its way
            edits = list(edits_for(read.products, [*{*planned.removed, *read.removed}]))
            answer = await applied(gateway, Topic.CATALOG, edits, **told)
        return Answer(told | {"field": "body", "message": f"body: {read.faults[0]}"}, 422) if read.faults else answer

    @router.post(
        "/catalog",
        response_model=CatalogReceipt,
        responses=RECEIPT_RESPONSES | BODY_RESPONSES,
        openapi_extra=body_of_entries(_ENTRY, _EXAMPLE),
    )
    async def send_products(request: Request, replace: bool = False, dry_run: bool = False) -> Answer:
        """Takes the same JSON as the catalog topic. With a bad entry it answers 422, applies the others, and
        replaces nothing."""
        read = await asyncio.to_thread(edit_from_entries, await entries_of(request))
        if replace and not (read.edit.products or read.faults):
            raise RefusedError(422, "body", "has no product, so the catalogue stays as it is")
        keep_only = () if replace and not read.faults else None
        return await apply(_Read(read.edit.products, read.edit.removed, list(read.faults)), keep_only, dry_run)

    @router.post(
        "/catalog/file",
        response_model=CatalogReceipt,
        responses=RECEIPT_RESPONSES | FILE_RESPONSES,
        openapi_extra=BODY_OF_A_FILE,
    )
    async def send_product_file(
        request: Request,
        name: Annotated[str, Query(max_length=400, description="The file's. Its content tells the format.")] = "",
        currency: Annotated[str | None, Query(max_length=20, description="Of the prices that name none.")] = None,
        replace: bool = False,
        dry_run: bool = False,
    ) -> Answer:
        """Takes a product file, as `catalog apply` does. With a bad row it answers 422, and applies the others."""
        async with uploaded(request, name) as file:
            read, bad = await asyncio.to_thread(_read_file, file, currency)
        if not (read.products or bad):
            raise RefusedError(400, None, "The file has no product, so the catalogue stays as it is.")
        keep_only = spared_ids(bad, read.notes.append) if replace and read.products else None
        return await apply(read, keep_only, dry_run)

    @router.delete("/catalog", response_model=CatalogReceipt, responses=RECEIPT_RESPONSES)
    async def remove_products() -> Answer:
        """Removes every product."""
        return await apply(_Read([], [], []), (), dry_run=False)

    @router.get("/catalog", response_model=CatalogPage, responses=DOWNLOAD_RESPONSES)
    def list_products(q: Words = "", limit: Limit = PAGE, cursor: Cursor = None, format: Download = None) -> Response:
        """The products by name, with the shop that they follow and the exchange rates."""
        listed = IndexedList(index, cursor, limit, format)
        with gateway.store() as store:
            entries = listed.entries(lambda _: queries.products("name", q), partial(_load, store))
            if format:
                return download(format, "catalogue", entries, PRODUCT_FIELDS)
            own_shop, rates = store.catalog.own_shop(), _shown(store.catalog.rates())
            return page_of(entries, limit, own_shop=own_shop, rates=rates, **listed.note)

    @router.get("/catalog/prices", response_model=Prices)
    def get_own_prices(id: ProductId) -> Answer:
        """For a chart: a product's last 1,000 prices, the oldest first."""
        with gateway.store() as store:
            site = known_product(store, id)["site"]
            if site and site == store.catalog.own_shop() and (offer := next(store.offers.named(site, [id]), None)):
                return Answer({"points": price_points(store, offer)})
            return Answer({"points": list(islice(store.catalog.prices(id), MAX_POINTS))[::-1]})

    def check_shop(site: str) -> None:
        with gateway.store() as store:
            if words := why_unknown(store, site):
                raise RefusedError(404, "site", words)
            if words := why_no_catalog(store, site):
                raise RefusedError(422, "site", words)
            if (own := store.catalog.own_shop()) != site and (own or not store.catalog.is_empty()):
                raise RefusedError(409, None, "There is a catalogue already. Remove its products first.")

    @router.put("/catalog/shop/{site}", response_model=Done, responses=RECEIPT_RESPONSES)
    async def use_shop(site: Site) -> Answer:
        """Makes a crawled shop's offers the catalogue, and keeps it so."""
        await asyncio.to_thread(check_shop, site)
        return await applied(gateway, Topic.PRODUCTS, [OwnShop(site, uuid4().hex, is_own=True)])

    @router.delete("/catalog/shop/{site}", response_model=Done, responses=RECEIPT_RESPONSES)
    async def stop_using_shop(site: Site) -> Answer:
        """The products stay as they are."""
        return await applied(gateway, Topic.PRODUCTS, [OwnShop(site, uuid4().hex, is_own=False)])

    @router.put("/catalog/rates", response_model=Done, responses=RECEIPT_RESPONSES)
    async def set_rates(rates: Rates = "") -> Answer:
        """Replaces all exchange rates."""
        return await applied(gateway, Topic.CATALOG, [ExchangeRates(uuid4().hex, rates_in(rates))])

    return router


def _shown(rates: dict[str, Decimal]) -> dict[str, str]:
    return {pair: f"{rate:f}" for pair, rate in rates.items()}


def _read_file(file: Path, currency: str | None) -> tuple[_Read, list[BadRow]]:
    notes: list[str] = []
    try:
        rows = list(read_products(file, currency=currency, tell=notes.append))
    except FatalError as error:
        raise RefusedError(400, None, str(error)) from None
    products, bad = [row for row in rows if isinstance(row, Product)], [row for row in rows if isinstance(row, BadRow)]
    notes += [NO_PRICES] * (bool(products) and not any(one.price for one in products))
    return _Read(products, [], list(map(str, bad)), notes), bad


def _load(store: Store, found: Found) -> dict[Position, Document]:
    positions = {str(position[1]): position for position, _ in found}
    return {positions[row["id"]]: row for row in store.catalog.named(positions)}
