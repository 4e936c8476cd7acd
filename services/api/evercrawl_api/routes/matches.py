import asyncio
from functools import partial
from typing import Literal
from uuid import uuid4

from fastapi import APIRouter
from starlette.responses import Response

from evercrawl_api.answers import Answer
from evercrawl_api.catalog_models import Done, StoredMatch
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import check_offers, known_product, note_on_matcher, note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.index import queries
from evercrawl_api.index.index import Index
from evercrawl_api.index.selection import Position
from evercrawl_api.indexed_lists import Found, IndexedList
from evercrawl_api.models import Page
from evercrawl_api.paging import page_of
from evercrawl_api.parameters import PAGE, AnyProductId, AnySite, Cursor, Id, Limit, ProductId, Site
from evercrawl_api.receipts import RECEIPT_RESPONSES, applied
from evercrawl_core.contracts.records.matches import MatchReview
from evercrawl_core.contracts.topics import Topic
from evercrawl_files.comparison_rows import MATCH_COLUMNS
from evercrawl_store.catalog_views import match_row
from evercrawl_store.documents import Document
from evercrawl_store.matches import Answers, MatchStatus
from evercrawl_store.name_journal import Followed
from evercrawl_store.store import Store


def routes(gateway: Gateway, index: Index) -> APIRouter:
    router, versions = APIRouter(tags=["catalog"]), Followed[int]()

    @router.get("/matches", response_model=Page[StoredMatch], responses=DOWNLOAD_RESPONSES)
    def list_matches(
        status: MatchStatus | None = None,
        site: AnySite = None,
        id: AnyProductId = None,
        limit: Limit = PAGE,
        cursor: Cursor = None,
        format: Download = None,
    ) -> Response:
        """Which offer is which product, and why. By default, those that are matched or wait for review."""
        statuses: list[str] = [status] if status else [MatchStatus.MATCHED, MatchStatus.REVIEW]
        listed = IndexedList(index, cursor, limit, format)
        with gateway.store() as store:
            entries = listed.entries(lambda _: queries.pairs(statuses, site, id), partial(_load, store, statuses))
            if format:
                return download(format, "matches", entries, MATCH_COLUMNS)
            note = note_on_matcher(store, site, versions) | listed.note | note_on_site(store, site)
            return page_of(entries, limit, **note)

    def check(site: str, offer_id: str, product_id: str) -> None:
        with gateway.store() as store:
            known_product(store, product_id)
            check_offers(store, site, offer_id)

    @router.post("/matches/{site}/{offer_id}/{verdict}", response_model=Done, responses=RECEIPT_RESPONSES)
    async def review_match(
        site: Site, offer_id: Id, verdict: Literal["confirm", "reject", "undo"], id: ProductId
    ) -> Answer:
        """Says that the offer is this product, or is not. It lasts, until `undo` leaves it to the matcher again."""
        await asyncio.to_thread(check, site, offer_id, id)
        review = MatchReview(site, uuid4().hex, offer_id, id, None if verdict == "undo" else verdict == "confirm")
        return await applied(gateway, Topic.MATCHES, [review])

    return router


def _load(store: Store, statuses: list[str], found: Found) -> dict[Position, Document]:
    ids = {position: (str(position[0]), str(position[1])) for position, _ in found}
    names = {(site, ids[position][1]) for position, (site,) in found}
    offers = {row["offer_id"]: row for row in store.offers.named_in_any_site(names) if not row["delisted_at"]}
    products = {row["id"]: row for row in store.catalog.named({product_id for product_id, _ in ids.values()})}
    answers, rows = store.matches.of_offers(names), {}
    for position, (product_id, offer_id) in ids.items():
        product, offer = products.get(product_id), offers.get(offer_id)
        pair = answers.get(offer_id, Answers()).by_product().get(product_id)
        if product and offer and pair and pair["status"] in statuses:
            rows[position] = match_row(product, offer, pair) | {"product": product, "offer": offer}
    return rows
