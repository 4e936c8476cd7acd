from collections import Counter
from datetime import UTC, datetime

from fastapi import APIRouter

from evercrawl_api.answers import Answer
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Shop, Shops
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Limit, Words
from evercrawl_core.seeds.cron import explain_schedule
from evercrawl_store.documents import Document
from evercrawl_store.shop_health import ShopHealth, health_of, is_running

_RANKS = {health: rank for rank, health in enumerate(ShopHealth)}


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["seeds"])

    @router.get("/shops", response_model=Shops)
    def list_shops(
        site: AnySite = None,
        health: ShopHealth | None = None,
        q: Words = "",
        limit: Limit = PAGE,
        cursor: Cursor = None,
    ) -> Answer:
        """Each seed with its health and the cause, the worst first."""
        after, words, now = place_in(cursor) or ("", ""), q.casefold().split(), datetime.now(UTC)
        with gateway.store() as store:
            note = note_on_site(store, site)
            seeds, last_runs = store.seeds.with_rejected(), store.runs.last_by_seed()
        shops = [
            _shop(seed, last_runs.get((seed.get("site", ""), seed["id"])), now)
            for seed in seeds
            if site in (None, seed.get("site"))
            if all(word in f"{seed['id']} {seed.get('url', '')}".casefold() for word in words)
        ]
        placed = {
            (f"{_RANKS[shop.health]} {shop.site}", shop.id): shop for shop in shops if health in (None, shop.health)
        }
        entries = ((place, vars(placed[place])) for place in sorted(placed) if place > after)
        return page_of(entries, limit, totals=Counter(shop.health for shop in shops), **note)

    return router


def _shop(seed: Document, last: Document | None, now: datetime) -> Shop:
    if seed["state"] == "rejected":
        return Shop(seed["id"], ShopHealth.REJECTED, seed["reason"])
    return Shop(
        seed["id"],
        *health_of(seed, last, now),
        url=seed["url"],
        site=seed["site"],
        schedule=seed["scheduler"] and explain_schedule(seed["scheduler"]),
        timezone=seed["timezone"],
        is_running=is_running(seed, last),
        products=last["products"][-1] if last and last["run"] else None,
        last_run_id=seed["last_run_id"],
        last_ended_at=last["run"]["ended_at"] if last and last["run"] else None,
        next_run_at=seed["next_run_at"],
    )
