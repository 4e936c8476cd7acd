from collections import Counter
from dataclasses import fields
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response

from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.index.words import query_words
from evercrawl_api.models import Shop, Shops
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Limit, Words
from evercrawl_api.shop_list import Listed, ShopList
from evercrawl_core.seeds.fields import folded_tag
from evercrawl_store.shop_health import ShopHealth

COLUMNS = [field.name for field in fields(Shop)]


def routes(gateway: Gateway, shop_list: ShopList) -> APIRouter:
    router = APIRouter(tags=["seeds"])

    @router.get("/shops", response_model=Shops, responses=DOWNLOAD_RESPONSES)
    def list_shops(
        site: AnySite = None,
        health: ShopHealth | None = None,
        q: Words = "",
        tag: Annotated[str, Query(max_length=200, description="Only the seeds that have this tag.")] = "",
        seed_id: Annotated[str, Query(alias="id", max_length=200)] = "",
        limit: Limit = PAGE,
        cursor: Cursor = None,
        format: Download = None,
    ) -> Response:
        """Each seed with its health and the cause, the worst first. `totals` are of any health."""
        start, words = ("", ""), query_words(q)
        after = place_in(cursor) or start

        def is_wanted(one: Listed) -> bool:
            has_the_tag = not tag.strip() or folded_tag(tag) in one.shop.tags
            return site in (None, one.shop.site) and has_the_tag and all(word in one.words for word in words)

        with gateway.store() as store, shop_list.current(store) as shops:
            note, totals = note_on_site(store, site), shops.totals
            places = shops.after(start if format else after, health)
            if seed_id or site or words or tag.strip():
                wanted = {
                    at: one.shop.health for at in shops.narrowed(seed_id, site) if is_wanted(one := shops.by_place[at])
                }
                totals = Counter(wanted.values())
                places = (at for at, own in wanted.items() if health in (None, own) and (format or at > after))
            entries = [(at, vars(shops.by_place[at].shop)) for at in islice(places, None if format else limit + 1)]
            counts = {one: totals[one] for one in ShopHealth}
        if format:
            return download(format, "shops", entries, COLUMNS, lambda row: row | {"tags": ", ".join(row["tags"])})
        return page_of(entries, limit, totals=counts, **note)

    return router
