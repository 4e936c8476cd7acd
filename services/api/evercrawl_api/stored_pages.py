"""The stored page that an offer was read from."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

from evercrawl_api.answers import RefusedError
from evercrawl_api.gateway import Gateway
from evercrawl_api.parameters import ID_PATTERN
from evercrawl_core.contracts.packing import html_text, unpack
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_rereading.feed_rereading import feed_text, feed_url_of
from evercrawl_rereading.seed_rules import todays_hints
from evercrawl_store.documents import Document
from evercrawl_store.listed_seeds import ListedSeeds
from evercrawl_store.offers import source_url
from evercrawl_store.pages import page_of

InRun = Annotated[str | None, Query(pattern=ID_PATTERN, description="Default: its last.")]


@dataclass(frozen=True)
class StoredPage:
    offer: Document  # as that run saw it
    page: Page
    seeds: list[Document]  # of its site
    seed_id: str  # that fetched it

    def text(self) -> str:
        if feed_url_of(self.offer):
            return feed_text(self.page)
        return html_text(unpack(self.page.body), self.page.content_type)

    def todays_hints(self) -> Hints:
        return todays_hints(ListedSeeds(self.seeds), self.page, self.seed_id)


def stored_page(gateway: Gateway, site: str, offer_id: str, run_id: str | None = None) -> StoredPage:
    with gateway.store() as store:
        if next(store.offers.named(site, [offer_id]), None) is None:
            raise RefusedError(404, "offer_id", f"{site} has no such offer")
        offer = store.offers.whole(site, offer_id)
        if run_id:
            offer = next((cell.document for cell in store.offers.in_run(run_id, [offer_id])), None)
        page = offer and store.pages.get(offer["run_id"], feed_url_of(offer) or source_url(offer))
        if not offer or not page or (body := store.pages.packed_body(page["digest"])) is None:
            raise RefusedError(404, "run_id", "that run's page is not stored; it may have expired, or been purged")
        seeds = store.seeds.of_sites(site)
        return StoredPage(
            offer, page_of(page, body), seeds, (store.runs.get(site, offer["run_id"]) or {}).get("seed", "")
        )
