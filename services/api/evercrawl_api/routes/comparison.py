from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from starlette.responses import Response

from evercrawl_api.answers import RefusedError
from evercrawl_api.catalog_models import Comparisons
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import known_product, note_on_matcher, note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.index import queries
from evercrawl_api.index.index import Index
from evercrawl_api.index.selection import Position
from evercrawl_api.index.words import query_words, searchable
from evercrawl_api.indexed_lists import Found, IndexedList, place_of
from evercrawl_api.paging import Entries, page_of
from evercrawl_api.parameters import AnyProductId, AnySite, Cursor, Limit, Rates, Words, rates_in
from evercrawl_core.catalog.comparing import Exchange
from evercrawl_files.comparison_rows import COLUMNS, COLUMNS_BY_OFFER, flat_offers, flat_product
from evercrawl_matching.price_comparison import Standing, cheaper_sites, comparison_of, standing_of
from evercrawl_matching.side_by_side import side_by_side
from evercrawl_store.catalog_views import exchange_of, with_offers
from evercrawl_store.documents import Document
from evercrawl_store.name_journal import Followed
from evercrawl_store.store import Store

COMPARED_PAGE = 50  # each product costs a read for each of its offers
Order = Literal[
    "gap", "-gap", "name", "-name", "price", "-price", "lowest", "-lowest", "rank", "-rank", "offers", "-offers"
]


def routes(gateway: Gateway, index: Index) -> APIRouter:
    router, versions, left_out = APIRouter(tags=["catalog"]), Followed[int](), Followed[str]()

    @router.get("/compare", response_model=Comparisons, responses=DOWNLOAD_RESPONSES)
    def compare(
        id: AnyProductId = None,
        q: Words = "",
        standing: Standing | None = None,
        site: AnySite = None,
        sort: Annotated[Order | None, Query(description="Default: the widest gap first.")] = None,
        rates: Rates = "",
        limit: Limit = COMPARED_PAGE,
        cursor: Cursor = None,
        format: Download = None,
    ) -> Response:
        """Each product against its competitors. With no catalogue, the offers of different shops that share a code.

        `site` keeps the products that this shop has, or with `standing=undercut` those that it has for less.
        """

        def is_wanted(row: Document) -> bool:
            sites = cheaper_sites(row) if standing == Standing.UNDERCUT else [one["site"] for one in row["competitors"]]
            return standing in (None, standing_of(row)) and site in (None, *sites)

        if (more_rates := rates_in(rates)) and sort not in (None, "name", "-name"):
            raise RefusedError(422, "sort", "goes by the stored rates, so with `rates` it can only be name")
        with gateway.store() as store:
            exchange, has_catalog, totals = exchange_of(store, more_rates, left_out), not store.catalog.is_empty(), None
            note = (note_on_matcher(store, None, versions) if has_catalog else {}) | note_on_site(store, site)
            if id:
                found: Entries = [(("id", id), row) for row in _compared(store, exchange, [known_product(store, id)])]
            else:
                listed = IndexedList(index, cursor, limit, format)
                note |= listed.note
                if not has_catalog:
                    found = _groups(store, exchange, listed, query_words(q))
                elif more_rates:
                    found = listed.entries(
                        lambda _: queries.products(sort or "name", q), partial(_load, store, exchange)
                    )
                else:
                    selection = queries.products(sort or "-gap", q, standing, site)
                    found = listed.entries(lambda _: selection, partial(_load, store, exchange))
                    totals = listed.tables and queries.totals(listed.tables)
            entries = ((place, row if row and is_wanted(row) else None) for place, row in found)
            if not format:
                return page_of(entries, limit, has_catalog=has_catalog, totals=totals, **note)
            if has_catalog and not id:
                return download(format, "comparison", entries, COLUMNS, flat_product)
            by_offer = ((place, one) for place, row in entries if row for one in flat_offers(row))
            return download(format, "comparison", by_offer, COLUMNS_BY_OFFER)

    return router


def _compared(store: Store, exchange: Exchange, products: Iterable[Document]) -> Iterable[Document]:
    return (comparison_of(*one, exchange) for one in with_offers(store, products))


def _load(store: Store, exchange: Exchange, found: Found) -> dict[Position, Document]:
    positions = {str(position[1]): position for position, _ in found}
    return {positions[row["id"]]: row for row in _compared(store, exchange, store.catalog.named(positions))}


def _groups(store: Store, exchange: Exchange, listed: IndexedList, words: list[str]) -> Entries:
    if listed.tables is None:
        yield from listed.waiting()
        return
    after = str(listed.after[1]) if listed.after else ""
    while True:
        codes, names, reached = queries.shared_codes(listed.tables, after, listed.count)
        offers = list(store.offers.named_in_any_site(names))
        groups = {row["id"]: dict(row) for row in side_by_side(offers.copy, exchange)}
        for code in codes:
            row = groups.get(code)
            text = searchable(code, *(one["name"] for one in row["competitors"])) if row and words else ""
            yield place_of((None, code)), row if all(word in text for word in words) else None
        if reached is None:
            return
        yield place_of((None, after := reached)), None
