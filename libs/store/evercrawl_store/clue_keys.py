"""The keys of the clue index."""

from evercrawl_core.web.page_addresses import page_key
from evercrawl_core.web.urls import digest


def clue_key(kind: str, market: str | None, value: str) -> str:
    return digest(kind, market or "", value)


def page_keys(url: str, market: str | None, ignored: list[str]) -> set[str]:
    """They find the offers that a page has held, whichever parameters its seed ignores."""
    return {clue_key("page", market, key) for key in (page_key(url), page_key(url, ignored))}
