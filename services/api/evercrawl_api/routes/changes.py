from typing import Annotated, Literal

from fastapi import APIRouter, Query
from starlette.responses import Response

from evercrawl_api.answers import RefusedError
from evercrawl_api.downloads import DOWNLOAD_RESPONSES, Download, download
from evercrawl_api.filters import note_on_site
from evercrawl_api.gateway import Gateway
from evercrawl_api.models import Page, StoredChange
from evercrawl_api.paging import bad_cursor, page_of, place_in
from evercrawl_api.parameters import PAGE, After, AnySite, Cursor, Limit, Since, Until
from evercrawl_files.columns import CHANGE_COLUMNS, flat_change
from evercrawl_store.changes import Places, has_moved, is_selected
from evercrawl_store.cursors import START, clean_cursor, end_of
from evercrawl_store.documents import Document


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["changes"])

    @router.get("/changes", response_model=Page[StoredChange], responses=DOWNLOAD_RESPONSES)
    def list_changes(
        site: AnySite = None,
        kind: Literal["new", "price", "stock", "delisted", "undercut"] | None = None,
        since: Since = None,
        until: Until = None,
        direction: Literal["drop", "rise"] | None = None,
        min_percent: Annotated[float, Query(ge=0, le=1e9, description="Only prices that moved this much.")] = 0,
        order: Literal["newest", "oldest"] = "newest",
        after: After = None,
        limit: Limit = PAGE,
        cursor: Cursor = None,
        format: Download = None,
    ) -> Response:
        """New, repriced, restocked and delisted offers. Following them by `after` misses none."""

        def if_wanted(one: Document | None) -> Document | None:
            is_kept = one and is_selected(one, [kind] if kind else [], since, until)
            return one if one and is_kept and has_moved(one, direction, min_percent) else None

        if since and until and since >= until:
            raise RefusedError(422, "until", "must be after since; a date means the start of its day")
        (_, place), is_backwards = (not format and place_in(cursor)) or ("", None), order == "newest" and after is None
        with gateway.store() as store:
            note = note_on_site(store, site)
            end = end_of(head := store.changes.head())
            if after and after > end:
                raise RefusedError(422, "after", "lies beyond the last change, so it is another installation's")
            if after is None and (since or until):
                span = (since, place or until) if is_backwards else (place or since, until)
                changes: Places = store.changes.between(
                    site, *span, newest_first=is_backwards, batch=max(limit + 1, PAGE)
                )
            elif is_backwards:
                changes = store.changes.before(_as_cursor(place) if place else end, site)
            else:
                changes = store.changes.after(_as_cursor(place) if place else after or START, site, head)
            entries = ((("at", place), if_wanted(one)) for place, one in changes)
            if format:
                return download(format, "changes", entries, CHANGE_COLUMNS, flat_change)
            return page_of(entries, limit, **note)

    return router


def _as_cursor(place: str) -> str:
    try:
        return clean_cursor(place)
    except ValueError:
        raise bad_cursor() from None
