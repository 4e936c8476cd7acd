"""Asks for a page only if it has changed since the copy that the store holds."""

import time
from email.utils import parsedate_to_datetime

from evercrawl_core.contracts.packing import body_digest
from evercrawl_core.contracts.records.requests import StoredCopy
from evercrawl_fetcher.http_messages import HttpResponse

MAX_VALIDATOR = 200


def conditions(stored: StoredCopy | None, url: str) -> dict[str, str]:
    if stored is None or stored.url != url:
        return {}
    headers = {"if-none-match": stored.etag, "if-modified-since": stored.last_modified}
    return {name: value for name, value in headers.items() if value}


def copy_of(url: str, answer: HttpResponse, content_type: str, packed: bytes) -> StoredCopy:
    etag, modified = (_validator(answer, name) for name in ("etag", "last-modified"))
    if modified and not _is_settled(modified):
        modified = None
    return StoredCopy(url, etag, modified, content_type, body_digest(packed), time.time())


def _validator(answer: HttpResponse, name: str) -> str | None:
    value: str = answer.headers.get(name, "")
    return value if 0 < len(value) <= MAX_VALIDATOR and value.isascii() and value.isprintable() else None


def _is_settled(modified: str) -> bool:
    """A date counts whole seconds, so it would hide a second change within the same one."""
    try:
        return time.time() - parsedate_to_datetime(modified).timestamp() > 1
    except (ValueError, OverflowError):
        return False
