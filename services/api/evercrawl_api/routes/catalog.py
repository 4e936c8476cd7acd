import asyncio
from decimal import Decimal
from uuid import uuid4

from fastapi import APIRouter, Request

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.bodies import BODY_RESPONSES, body_of_entries, entries_of
from evercrawl_api.catalog_models import CatalogPage, CatalogReceipt, Done
from evercrawl_api.gateway import Gateway
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, Cursor, Limit, Rates, Site, rates_in
from evercrawl_api.receipts import RECEIPT_RESPONSES, applied
from evercrawl_core.catalog.entries import EditFromText, edit_from_entries, edits_for
from evercrawl_core.contracts.records.catalog import ExchangeRates
from evercrawl_core.contracts.records.matches import OwnShop
from evercrawl_core.contracts.topics import Topic
from evercrawl_store.catalog_plan import CatalogPlan, plan_for
from evercrawl_store.known_sites import why_unknown

_ENTRY = {
    "type": "object",
    "description": "A product, with the columns of a product file, or the action `remove` with an id.",
    "properties": {name: {"type": "string"} for name in ("id", "name", "brand", "gtin", "mpn", "price", "currency")}
    | {"action": {"enum": ["remove"]}},
}
_EXAMPLE: list[object] = [{"id": "K1", "name": "Steel kettle", "price": "39.90", "currency": "EUR"}]


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["catalog"])

    def plan(read: EditFromText, replace: bool) -> CatalogPlan:
        with gateway.store() as store:
            if own := store.catalog.own_shop():
                raise RefusedError(409, None, f"The catalogue follows {own}. DELETE /api/catalog/shop/{own} ends that.")
            planned = plan_for(store, read.edit.products, keep_only=() if replace else None)
            if not replace:
                planned.removed = [row["id"] for row in store.catalog.named(read.edit.removed)]
            planned.counts |= {"removed": len(planned.removed), "invalid": len(read.faults)}
            return planned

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
        planned = await asyncio.to_thread(plan, read, replace and not read.faults)
        told = planned.counts | {"faults": list(read.faults)}
        if dry_run:
            answer = Answer(told)
        else:  # the unchanged too, since an earlier edit may still be on its way
            edits = list(edits_for(read.edit.products, [*{*planned.removed, *read.edit.removed}]))
            answer = await applied(gateway, Topic.CATALOG, edits, **told)
        return Answer(told | {"field": "body", "message": f"body: {read.faults[0]}"}, 422) if read.faults else answer

    @router.get("/catalog", response_model=CatalogPage)
    def list_products(limit: Limit = PAGE, cursor: Cursor = None) -> Answer:
        """The products, with the shop that they follow and the exchange rates."""
        _, after = place_in(cursor) or ("", None)
        with gateway.store() as store:
            entries = ((("id", row["id"]), row) for row in store.catalog.products(after, limit + 1))
            return page_of(entries, limit, own_shop=store.catalog.own_shop(), rates=_shown(store.catalog.rates()))

    def check_shop(site: str) -> None:
        with gateway.store() as store:
            if words := why_unknown(store, site):
                raise RefusedError(404, "site", words)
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
