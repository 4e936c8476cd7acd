from heapq import merge
from itertools import groupby, islice
from operator import itemgetter
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import PlainTextResponse

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page, StoredOffer
from evercrawl_api.paging import Entries, page_of, place_in
from evercrawl_api.parameters import ID_PATTERN, PAGE, SITE_END, AnySite, Cursor, Id, Limit, Site, Words, sites_from
from evercrawl_core.contracts.packing import html_text, unpack
from evercrawl_store.documents import Document
from evercrawl_store.offers import MEMORY, public, searchable, source_url
from evercrawl_store.store import Store

LABELS_AT_ONCE = 500


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["offers"])

    @router.get("/offers", response_model=Page[StoredOffer])
    def list_offers(site: AnySite = None, q: Words = "", limit: Limit = PAGE, cursor: Cursor = None) -> Answer:
        """The latest observation of each offer. `q` searches names, brands, codes and options."""
        words = searchable(q).split()
        with gateway.store() as store:
            note = note_on_site(store, site)

            def entries() -> Entries:
                for name, after in sites_from(store, site, place_in(cursor)):
                    yield from _search(store, name, after, words, limit)
                    if site is None:  # even an empty site takes time
                        yield (name, SITE_END), None

            return page_of(entries(), limit, **note)

    @router.get("/offers/{site}/{offer_id}", response_model=StoredOffer)
    def get_offer(site: Site, offer_id: Id) -> Answer:
        with gateway.store() as store:
            return Answer(_latest(store, site, offer_id))

    @router.get("/offers/{site}/{offer_id}/history", response_model=Page[StoredOffer])
    def list_history(site: Site, offer_id: Id, limit: Limit = PAGE, cursor: Cursor = None) -> Answer:
        """An observation for each run, the newest first."""
        _, before = place_in(cursor) or (site, None)
        with gateway.store() as store:
            _latest(store, site, offer_id)
            merged = (store.offers.whole(site, offer_id) or {}).get(MEMORY, {}).get("merged", [])
            histories = (store.offers.history_of(site, one, before) for one in (offer_id, *merged))
            cells = merge(*histories, key=itemgetter(0), reverse=True)
            by_run = groupby(((run_id, cell.document) for run_id, cell in cells if cell.document), itemgetter(0))
            return page_of((((site, run_id), public(next(rows)[1])) for run_id, rows in by_run), limit)

    @router.get("/offers/{site}/{offer_id}/page", response_class=PlainTextResponse, response_model=None)
    def get_page(
        site: Site,
        offer_id: Id,
        run_id: Annotated[str | None, Query(pattern=ID_PATTERN, description="Default: its last.")] = None,
    ) -> PlainTextResponse:
        """The stored page that the offer was read from, as plain text."""
        with gateway.store() as store:
            _latest(store, site, offer_id)
            offer = store.offers.whole(site, offer_id)
            if run_id:
                offer = next((cell.document for cell in store.offers.in_run(run_id, [offer_id])), None)
            page = offer and store.pages.get(offer["run_id"], source_url(offer))
            if not page or (body := store.pages.packed_body(page["digest"])) is None:
                raise RefusedError(404, "run_id", "that run's page is not stored; it may have expired, or been purged")
        text = html_text(unpack(body), page["content_type"]).encode(errors="replace")
        return PlainTextResponse(text, headers={"content-security-policy": "sandbox; default-src 'none'"})

    return router


def _latest(store: Store, site: str, offer_id: str) -> Document:
    if (offer := next(store.offers.named(site, [offer_id]), None)) is None:
        raise RefusedError(404, "offer_id", f"{site} has no such offer")
    return offer


def _search(store: Store, site: str, after: str | None, words: list[str], limit: int) -> Entries:
    count = LABELS_AT_ONCE if words else limit + 1
    labels = store.offers.labels(site, after, count)
    while batch := list(islice(labels, count)):
        found = batch
        for word in words:
            found = [label for label in found if word in label[1]]
        offers = store.offers.named(site, (one for one, _ in found))
        yield from (((site, one["offer_id"]), one) for one in offers if "merged_into" not in one)
        if words:
            yield (site, batch[-1][0]), None
