"""Cuts a stream into pages. A cursor holds its own place, so any replica can go on from it."""

import base64
import time
from collections.abc import Iterable
from typing import Any

from evercrawl_api.answers import Answer, RefusedError
from evercrawl_store.documents import Document

SEARCH_SECONDS = 0.12
Place = tuple[str, str]
Entries = Iterable[tuple[Place, Document | None]]  # None where a filter passed over it


def bad_cursor() -> RefusedError:
    return RefusedError(422, "cursor", "is not the `next` of an earlier answer")


def place_in(cursor: str | None) -> Place | None:
    if not cursor:
        return None
    try:
        first, second = base64.b64decode(cursor, "-_", validate=True).decode().split("\n")
    except ValueError:
        first = second = ""
    if not (first and second):
        raise bad_cursor()
    return first, second


def page_of(entries: Entries, limit: int, **more: Any) -> Answer:
    """A filter that finds little ends the page early, so that no request takes long."""
    items: list[Document] = []
    deadline, reached = time.monotonic() + SEARCH_SECONDS, None
    for place, item in entries:
        if item is not None:
            if len(items) == limit:
                break
            items.append(item)
        reached = place
        if item is None and time.monotonic() > deadline:
            break
    else:
        reached = None
    cursor = base64.urlsafe_b64encode("\n".join(reached).encode()).decode() if reached else None
    return Answer({"items": items, "next": cursor, **more})
