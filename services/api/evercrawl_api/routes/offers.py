from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from starlette.responses import Response

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.catalog_models import MatchedOffer, Prices
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.index import queries
from evercrawl_api.index.index import Index
from evercrawl_api.index.selection import Position, Selection
from evercrawl_api.index.tables import Tables
from evercrawl_api.indexed_lists import DOWNLOADED_AT_ONCE, Found, IndexedList
from evercrawl_api.models import Page, StoredOffer
from evercrawl_api.paging import Entries, Place, page_of, place_in
from evercrawl_api.parameters import PAGE, SITE_END, AnySite, Cursor, Id, Limit, Site, Words, sites_from
from evercrawl_api.shop_list import ShopList
from evercrawl_files.columns import HISTORY_COLUMNS, OFFER_COLUMNS
from evercrawl_store.documents import Document
from evercrawl_store.matches import Answers
from evercrawl_store.offers import indexed_part, public
from evercrawl_store.price_history import observations, price_points
from evercrawl_store.seed_offers import offer_ids_of_seed
from evercrawl_store.store import Store


def routes(gateway: Gateway, index: Index, shop_list: ShopList) -> APIRouter:
    router = APIRouter(tags=["offers"])

    @router.get("/offers", response_model=Page[StoredOffer], responses=DOWNLOAD_RESPONSES)
    def list_offers(
        site: AnySite = None,
        seed: Annotated[str | None, Query(max_length=400, description="With `site`: only this seed's own.")] = None,
        q: Words = "",
        delisted: Annotated[bool | None, Query(description="Only those that are, or are not. Default: both.")] = None,
        sort: Literal["name", "-name", "price", "-price"] | None = None,
        limit: Limit = PAGE,
        cursor: Cursor = None,
        format: Download = None,
    ) -> Response:
        """The latest observation of each offer. `q` searches names, brands, codes and options."""
        with gateway.store() as store:
            note, own = note_on_site(store, site), _one_of_several(store, shop_list, site, seed) if seed else None

            def select(tables: Tables) -> Selection:
                ids = offer_ids_of_seed(store, own) if own else None
                selection = queries.offers(tables, sort or "name", site, q, ids)
                if own and ids is None:
                    selection.filters.add("market IS ?", own.get("in_market"))
                if delisted is not None:
                    selection.filters.add("is_delisted = ?", delisted)
                return selection

            if seed or q.strip() or sort or delisted is not None:
                listed = IndexedList(index, cursor, limit, format)
                entries, note = listed.entries(select, partial(_load, store)), listed.note | note
            else:
                entries = _unsorted(store, site, *((None, DOWNLOADED_AT_ONCE) if format else (place_in(cursor), limit)))
            return download(format, "offers", entries, OFFER_COLUMNS) if format else page_of(entries, limit, **note)

    @router.get("/offers/{site}/{offer_id}", response_model=MatchedOffer)
    def get_offer(site: Site, offer_id: Id) -> Answer:
        with gateway.store() as store:
            product_id = store.matches.of_offers([(site, offer_id)]).get(offer_id, Answers()).product_id
            product = next(store.catalog.named(filter(None, [product_id, offer_id])), None)  # an own offer is a product
            return Answer(_latest(store, site, offer_id) | {"product_id": product and product["id"]})

    @router.get("/offers/{site}/{offer_id}/history", response_model=Page[StoredOffer], responses=DOWNLOAD_RESPONSES)
    def list_history(
        site: Site, offer_id: Id, limit: Limit = PAGE, cursor: Cursor = None, format: Download = None
    ) -> Response:
        """An observation for each run, the newest first."""
        _, before = (not format and place_in(cursor)) or (site, None)
        with gateway.store() as store:
            _latest(store, site, offer_id)
            entries = (((site, run_id), row) for run_id, row in observations(store, site, offer_id, before))
            return download(format, "history", entries, HISTORY_COLUMNS) if format else page_of(entries, limit)

    @router.get("/offers/{site}/{offer_id}/prices", response_model=Prices)
    def get_prices(site: Site, offer_id: Id) -> Answer:
        """For a chart: its last 1,000 prices, the oldest first, and a point wherever it went missing."""
        with gateway.store() as store:
            return Answer({"points": price_points(store, _latest(store, site, offer_id))})

    return router


def _latest(store: Store, site: str, offer_id: str) -> Document:
    if (offer := next(store.offers.named(site, [offer_id]), None)) is None:
        raise RefusedError(404, "offer_id", f"{site} has no such offer")
    return offer


def _one_of_several(store: Store, shop_list: ShopList, site: str | None, seed_id: str) -> Document | None:
    """None for the only seed of a crawled site, since all of that site's offers are its own."""
    if site is None:
        raise RefusedError(422, "seed", "needs a site")
    seeds = {seed["id"]: seed for seed in shop_list.seeds_of(store, site)}
    if seed_id not in seeds:
        raise RefusedError(404, "seed", f"{site} has no such seed")
    return seeds[seed_id] if len(seeds) > 1 or seeds[seed_id]["watch"] else None


def _load(store: Store, found: Found) -> dict[Position, Document]:
    offers = store.offers.named_in_any_site((site, str(position[1])) for position, (site,) in found)
    positions = {position[1]: position for position, _ in found}
    return {positions[offer["offer_id"]]: offer for offer in offers if "merged_into" not in offer}


def _unsorted(store: Store, site: str | None, place: Place | None, count: int) -> Entries:
    for name, after in sites_from(store, [site] if site else None, place):
        for offer_id, cell in store.offers.cells_of_site(name, after, count + 1):
            yield (name, offer_id), public(cell.document) if cell.document and indexed_part(cell.document) else None
        if site is None:  # even an empty site takes time
            yield (name, SITE_END), None
