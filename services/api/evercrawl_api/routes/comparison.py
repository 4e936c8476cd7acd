import asyncio
from collections.abc import Iterable
from itertools import chain, islice
from typing import Annotated, Literal
from uuid import uuid4

from fastapi import APIRouter, Query

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.catalog_models import Comparison, Done, StoredMatch
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page
from evercrawl_api.paging import Entries, page_of, place_in
from evercrawl_api.parameters import PAGE, SITE_END, AnySite, Cursor, Id, Limit, Rates, Site, rates_in, sites_from
from evercrawl_api.receipts import RECEIPT_RESPONSES, applied
from evercrawl_core.catalog.comparing import Row
from evercrawl_core.catalog.fields import MAX_CODE
from evercrawl_core.contracts.records.matches import MatchReview
from evercrawl_core.contracts.topics import Topic
from evercrawl_matching.price_comparison import comparison_of, is_undercut
from evercrawl_matching.side_by_side import side_by_side
from evercrawl_store.catalog_views import exchange_of, matches_of_site, why_behind, with_offers
from evercrawl_store.matches import MatchStatus
from evercrawl_store.store import Store

COMPARED_PAGE = 50  # each product costs a read for each of its offers
_PRODUCT_ID = Query(min_length=1, max_length=MAX_CODE, description="A product of the catalogue.")


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["catalog"])

    @router.get("/compare", response_model=Page[Comparison])
    def compare(
        id: Annotated[str | None, _PRODUCT_ID] = None,
        undercut: bool = False,
        rates: Rates = "",
        limit: Limit = COMPARED_PAGE,
        cursor: Cursor = None,
    ) -> Answer:
        """Each product against its competitors. With no catalogue, the offers of different shops that share a code."""
        _, after = place_in(cursor) or ("", None)
        with gateway.store() as store:
            exchange = exchange_of(store, rates_in(rates))
            if id:
                _check_product(store, id)
            if store.catalog.is_empty():
                rows: Iterable[Row] = side_by_side(lambda: store.offers.latest(None), exchange, after or "")
            else:
                products = store.catalog.named([id]) if id else store.catalog.products(after, limit + 1)
                first = islice(products, limit + 1)  # a page with no filter reads no more than these
                found = chain(with_offers(store, first), with_offers(store, products))
                rows = (comparison_of(*one, exchange) for one in found)
            entries = ((("id", row["id"]), dict(row) if is_undercut(row) or not undercut else None) for row in rows)
            return page_of(entries, limit, **_note_on_matcher(store))

    @router.get("/matches", response_model=Page[StoredMatch])
    def list_matches(
        status: MatchStatus | None = None, site: AnySite = None, limit: Limit = PAGE, cursor: Cursor = None
    ) -> Answer:
        """Which offer is which product, and why. By default, those that are matched or wait for review."""
        statuses, place = [status] if status else [MatchStatus.MATCHED, MatchStatus.REVIEW], place_in(cursor)

        def entries(store: Store) -> Entries:
            """An offer may have rejected several products, so a place counts within its offer too."""
            for one, resumed in sites_from(store, site, place):
                before, _, done = (resumed or "").partition(" ")
                skipped = int(done) if done.isascii() and done.isdecimal() and len(done) < 9 else 0
                for offer_id, rows in matches_of_site(store, one, statuses, before.strip("-") or None):
                    for number, row in list(enumerate(rows[:-1], 1))[skipped:]:
                        yield (one, f"{before or '-'} {number}"), row
                    yield (one, before := offer_id), rows[-1] if rows else None
                    skipped = 0
                yield (one, SITE_END), None

        with gateway.store() as store:
            return page_of(entries(store), limit, **_note_on_matcher(store) | note_on_site(store, site))

    def check(site: str, offer_id: str, product_id: str) -> None:
        with gateway.store() as store:
            _check_product(store, product_id)
            if store.offers.whole(site, offer_id) is None:
                raise RefusedError(404, "offer_id", f"{site} has no offer {offer_id}")

    @router.post("/matches/{site}/{offer_id}/{verdict}", response_model=Done, responses=RECEIPT_RESPONSES)
    async def review_match(
        site: Site, offer_id: Id, verdict: Literal["confirm", "reject"], id: Annotated[str, _PRODUCT_ID]
    ) -> Answer:
        """Says that the offer is this product, or is not. It lasts."""
        await asyncio.to_thread(check, site, offer_id, id)
        review = MatchReview(site, uuid4().hex, offer_id, id, verdict == "confirm")
        return await applied(gateway, Topic.MATCHES, [review])

    return router


def _check_product(store: Store, product_id: str) -> None:
    if next(store.catalog.named([product_id]), None) is None:
        raise RefusedError(404, "id", "is no product of the catalogue")


def _note_on_matcher(store: Store) -> dict[str, str]:
    words = why_behind(store)
    return {"message": words} if words else {}
