from typing import Literal

from fastapi import APIRouter

from evercrawl_api.answers import Answer
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page
from evercrawl_api.paging import page_of, place_in
from evercrawl_api.parameters import PAGE, AnySite, Cursor, Limit, Since, Until
from evercrawl_core.records import Change


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["changes"])

    @router.get("/changes", response_model=Page[Change])
    def list_changes(
        site: AnySite = None,
        kind: Literal["new", "price", "stock", "delisted"] | None = None,
        since: Since = None,
        until: Until = None,
        order: Literal["newest", "oldest"] = "newest",
        limit: Limit = PAGE,
        cursor: Cursor = None,
    ) -> Answer:
        """New, repriced, restocked and delisted offers."""
        _, after = place_in(cursor) or ("", None)
        span = (since, after or until) if order == "newest" else (after or since, until)
        with gateway.store() as store:
            changes = store.changes.between(site, *span, newest_first=order == "newest", batch=max(limit + 1, PAGE))
            return page_of(
                ((("at", place), one if kind in (None, one["kind"]) else None) for place, one in changes), limit
            )

    return router
