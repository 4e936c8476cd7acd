from collections import Counter
from dataclasses import fields
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response

from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.index.words import query_words, searchable
from evercrawl_api.models import Shop, Shops
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Limit, Words
from evercrawl_core.seeds.cron import explain_schedule
from evercrawl_core.seeds.fields import folded_tag
from evercrawl_store.documents import Document
from evercrawl_store.shop_health import ShopHealth, health_of, is_running

_RANKS = {health: rank for rank, health in enumerate(ShopHealth)}
COLUMNS = [field.name for field in fields(Shop)]


def routes(gateway: Gateway) -> APIRouter:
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
        after, words, now = place_in(cursor) or ("", ""), query_words(q), datetime.now(UTC)
        with gateway.store() as store:
            note = note_on_site(store, site)
            seeds, last_runs = store.seeds.with_rejected(), store.runs.last_by_seed()
        shops = [
            _shop(seed, last_runs.get((seed.get("site", ""), seed["id"])), now)
            for seed in seeds
            if site in (None, seed.get("site")) and seed_id in ("", seed["id"])
            if not tag.strip() or folded_tag(tag) in seed.get("tags", ())
            if not words or _has_all(seed, words)
        ]
        placed = {
            (f"{_RANKS[shop.health]} {shop.site}", shop.id): shop for shop in shops if health in (None, shop.health)
        }
        entries = ((place, vars(placed[place])) for place in sorted(placed) if format or place > after)
        if format:
            return download(format, "shops", entries, COLUMNS, lambda row: row | {"tags": ", ".join(row["tags"])})
        totals = dict.fromkeys(ShopHealth, 0) | Counter(shop.health for shop in shops)
        return page_of(entries, limit, totals=totals, **note)

    return router


def _has_all(seed: Document, words: list[str]) -> bool:
    text = searchable(seed["id"], seed.get("url"), seed.get("name"), *seed.get("tags", ()))
    return all(word in text for word in words)


def _shop(seed: Document, last: Document | None, now: datetime) -> Shop:
    if seed["state"] == "rejected":
        return Shop(seed["id"], ShopHealth.REJECTED, seed["reason"], advice="Correct the seed, and send it again.")
    health, cause, advice = health_of(seed, last, now)
    return Shop(
        seed["id"],
        health,
        cause,
        url=seed["url"],
        site=seed["site"],
        schedule=seed["scheduler"] and explain_schedule(seed["scheduler"]),
        timezone=seed["timezone"],
        is_running=health != ShopHealth.PAUSED and is_running(seed, last),
        products=last["products"][-1] if last and last["run"] else None,
        last_run_id=seed["last_run_id"],
        last_ended_at=last["run"]["ended_at"] if last and last["run"] else None,
        next_run_at=seed["next_run_at"],
        name=seed["name"],
        tags=seed["tags"],
        market=seed.get("in_market") or seed["market"],
        is_watch_list=bool(seed["watch"]),
        advice=advice,
    )
